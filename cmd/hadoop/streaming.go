package hadoop

import (
	"regexp"
	"slices"
	"strings"

	"mrw/jobs/streaming"
)

func (s *shell) streaming(args []string) error {
	translators := map[string]func(string) (string, error){
		"-input": s.stored, "-cacheFile": s.stored, "-cacheArchive": s.stored, "-files": s.local, "-file": s.local, "-archives": s.local,
	}
	args = respell(args)
	var output string
	for i := 0; i+1 < len(args); i++ {
		var err error
		if translate := translators[args[i]]; translate != nil {
			args[i+1], err = translateList(args[i+1], args[i] != "-input", translate)
		} else if args[i] == "-output" {
			output = args[i+1]
			args[i+1], err = s.stored(output)
		}
		if err != nil {
			return err
		}
	}
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "-help" || arg == "-info" }) {
		_, err := s.Run(s.ctx, "submit", "streaming", "--help")
		return err
	}
	background := slices.Contains(args, "-background")
	args = slices.DeleteFunc(args, func(arg string) bool { return arg == "-background" })
	return s.submit(append([]string{"streaming"}, args...), output, background)
}

var pathFlag = regexp.MustCompile(`(?s)^-?(-(?:input|output|files?|archives|cacheFile|cacheArchive))(=.*)?$`)

// respell writes each flag that takes paths with one dash, and apart from its value.
func respell(args []string) (plain []string) {
	for _, arg := range args {
		switch m := pathFlag.FindStringSubmatch(arg); {
		case m == nil:
			plain = append(plain, arg)
		case m[2] == "":
			plain = append(plain, m[1])
		default:
			plain = append(plain, m[1], m[2][1:])
		}
	}
	return plain
}

func translateList(list string, hasLinks bool, translate func(string) (string, error)) (_ string, err error) {
	items := streaming.SplitPaths(list)
	for i := 0; i < len(items) && err == nil; i++ {
		end := strings.IndexByte(items[i], '#')
		if end < 0 || !hasLinks {
			end = len(items[i])
		}
		link := items[i][end:]
		items[i], err = translate(items[i][:end])
		items[i] += link
	}
	return strings.Join(items, ","), err
}
