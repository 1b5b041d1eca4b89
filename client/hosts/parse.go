package hosts

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"mrw/wire"
)

// maxFileBytes is room for many thousands of hosts. A larger file was named by mistake.
const maxFileBytes = 4 << 20

// Read reads a hosts file. A mistake in it matches [wire.ErrInvalid], and names the file and the line.
func Read(name string) ([]Host, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, textunicode.BOMOverride(encoding.Nop.NewDecoder())), maxFileBytes))
	if err != nil {
		return nil, err
	} else if len(content) == maxFileBytes {
		return nil, wire.Errorf(wire.ErrInvalid, "%s is too large to be a list of hosts", name)
	}
	return parse(name, string(content))
}

var lineEnd = regexp.MustCompile("\r\n?|\n")

func parse(name, text string) (all []Host, _ error) {
	lineOf := map[string]int{}
	for i, line := range lineEnd.Split(text, -1) {
		words, err := splitWords(line)
		if err == nil && len(words) == 0 {
			continue
		}
		var host Host
		if err == nil {
			host, err = parseHost(words)
		}
		if earlier := lineOf[host.Name]; err == nil && earlier > 0 {
			err = fmt.Errorf("%s is also on line %d: give each host one line, and each its own name=", host.Name, earlier)
		}
		if err != nil {
			return nil, wire.Errorf(wire.ErrInvalid, "%s:%d: %v", name, i+1, err)
		}
		host.Line, lineOf[host.Name] = i+1, i+1
		all = append(all, host)
	}
	if len(all) == 0 {
		return nil, wire.Errorf(wire.ErrInvalid, "%s names no host: write one on each line", name)
	}
	return all, nil
}

// splitWords splits at spaces outside quotes, up to a word that starts with #. Nothing is expanded.
func splitWords(line string) (words []string, _ error) {
	var quote rune
	inWord := false
	for _, r := range line {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			inWord = false
			continue
		case r == '#' && !inWord:
			return words, nil
		case r == utf8.RuneError || unicode.IsControl(r):
			return nil, errors.New("the line is not text in UTF-8")
		case !inWord:
			words, inWord = append(words, ""), true
		}
		switch {
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		default:
			words[len(words)-1] += string(r)
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	return words, nil
}

// ssh may put the user and the host into a ProxyCommand, so neither holds anything
// that a shell or an option parser would act on.
const (
	userForm = `(?:[\pL\pN_][\pL\pN_.@+-]*@)?`
	nameForm = `[\pL\pN_][\pL\pN_.+-]*`
	ipv6Form = `[[:xdigit:]]*:[[:xdigit:]]*:[[:xdigit:]:.]*(?:%[\w.-]+)?`
)

// These take a millisecond to compile, which every task process would pay.
var (
	hostName        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + nameForm + `$`) })
	destinationForm = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:` + userForm + `(` + nameForm + `|` + ipv6Form + `)` +
			`|ssh://` + userForm + `((?:` + nameForm + `|\[` + ipv6Form + `\])(?::[0-9]+)?))$`)
	})
)

// Typing mistakes that would otherwise become part of a value, and so name another rack or folder.
var (
	listPunctuation = regexp.MustCompile(`[,;]([a-z-]+=|$)`)
	pastedCharacter = regexp.MustCompile(`^[“”„‘’]|[“”‘’]$|[\x{200B}\x{2060}\x{FEFF}]`)
)

func parseHost(words []string) (Host, error) {
	match := destinationForm().FindStringSubmatch(words[0])
	if match == nil {
		return Host{}, fmt.Errorf("%q is not a host: write HOST, USER@HOST or ssh://USER@HOST:PORT", words[0])
	}
	host := Host{Destination: words[0], Name: cmp.Or(match[1], match[2])}
	var given []string
	for _, word := range words[1:] {
		key, value, hasValue := strings.Cut(word, "=")
		set := options[key]
		switch role := Role(word); {
		case slices.Contains(given, key) && key != "dir":
			return host, fmt.Errorf("%s is given twice", key)
		case role == Master || role == Worker:
			host.Roles = append(host.Roles, role)
		case set == nil:
			return host, fmt.Errorf("unknown word %q: after the host come master, worker, and %s", word, optionNames())
		case !hasValue || value == "":
			return host, fmt.Errorf("%s needs a value: write %[1]s=VALUE", key)
		case listPunctuation.MatchString(value):
			return host, fmt.Errorf("%s cannot be %q: put only spaces between options", key, value)
		case pastedCharacter.MatchString(value):
			return host, fmt.Errorf("%s cannot be %q: remove %+q, and quote with \" or '", key, value, pastedCharacter.FindString(value))
		default:
			if err := set(&host, value); err != nil {
				return host, fmt.Errorf("%s cannot be %q: %w", key, value, err)
			}
		}
		given = append(given, key)
	}
	for _, key := range given {
		if !host.HasRole(Worker) && slices.Contains(workerOptions, key) {
			return host, fmt.Errorf("%s= is for a worker, and this host is only a master: write `master worker` for both", key)
		}
	}
	return host, nil
}
