package exercises

import (
	"encoding/csv"
	"iter"
	"slices"
	"strings"

	"mrw/jobs"
)

// relative is someone's parent or child. Parents sort first.
type relative struct {
	IsChild bool
	Name    string
}

// Grandparents joins a table of parents with itself.
var Grandparents = jobs.New("grandparents", "find grandparents from a table of parents", func(d *jobs.Driver, args jobs.InOut) error {
	type tie = jobs.Grouped[string, relative]
	ties := tidyLines(args.In, func(line string, emit jobs.Emit[tie, jobs.None]) error {
		names, err := cells(line, ',')
		if err != nil || len(names) != 0 && len(names) != 2 {
			return jobs.BadRecord(`a line is "child,parent"`)
		} else if len(names) == 2 {
			emit(tie{Group: names[0], Order: relative{false, names[1]}}, jobs.None{})
			emit(tie{Group: names[1], Order: relative{true, names[0]}}, jobs.None{})
		}
		return nil
	})

	return jobs.ReduceGroups(ties, func(_ *jobs.Task, _ string, relatives iter.Seq2[relative, jobs.None], emit jobs.Emit[string, string]) error {
		var parents []string
		var last relative
		for r := range relatives {
			if r == last {
				continue
			}
			last = r
			if !r.IsChild {
				parents = append(parents, r.Name)
				continue
			}
			for _, grandparent := range parents {
				emit(r.Name, grandparent)
			}
		}
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("", jobs.Example{Args: []string{"Tom,Lucy\nLucy,Mary\nLucy,Ben\n"}, Output: "Tom\tBen\nTom\tMary\n"})

// cells reads a line as a spreadsheet writes it, without the empty cells at its end.
func cells(line string, separator rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(line))
	reader.Comma = separator
	reader.TrimLeadingSpace = separator != '\t'
	all, err := reader.Read()
	for i := range all {
		all[i] = strings.TrimSpace(all[i])
	}
	for len(all) > 0 && all[len(all)-1] == "" {
		all = all[:len(all)-1]
	}
	if err == nil && slices.Contains(all, "") {
		err = csv.ErrFieldCount
	}
	return all, err
}

// Friends writes each pair of friends and the friends that they share.
var Friends = jobs.New("friends", "find the friends that two friends have in common", func(d *jobs.Driver, args jobs.InOut) error {
	circles, err := jobs.Reduce(tidyLines(args.In, parseFriends), func(_ *jobs.Task, person string, friends iter.Seq[string], emit jobs.Emit[string, []string]) error {
		emit(person, slices.Compact(slices.Sorted(friends)))
		return nil
	}).Keep(d)
	if err != nil {
		return err
	}

	// Each pair gets two circles: one from each of its friends.
	pairs := jobs.Map(circles.Pairs(), func(_ *jobs.Task, circle jobs.Pair[string, []string], emit jobs.Emit[[2]string, []string]) error {
		for _, friend := range circle.Value {
			emit([2]string{min(circle.Key, friend), max(circle.Key, friend)}, circle.Value)
		}
		return nil
	})
	return jobs.Reduce(pairs, func(_ *jobs.Task, pair [2]string, circles iter.Seq[[]string], emit jobs.Emit[string, string]) error {
		both := slices.Collect(circles)
		common := slices.DeleteFunc(both[0], func(friend string) bool {
			_, shared := slices.BinarySearch(both[1], friend)
			return !shared
		})
		emit(pair[0]+","+pair[1], strings.Join(common, " "))
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("Friendship is mutual, so it is enough for one of two to list the other.", jobs.Example{
	Args: []string{"A:B C\nB:A C D\n"}, Output: "A,B\tC\nA,C\tB\nB,C\tA\nB,D\t\n",
})

func parseFriends(line string, emit jobs.Emit[string, string]) error {
	person, list, found := strings.Cut(line, ":")
	if person = strings.TrimSpace(person); !found || len(strings.Fields(person)) != 1 || strings.ContainsAny(person+list, `:,;"`) {
		return jobs.BadRecord(`a line is "name:friend friend ...", with no spaces, commas or quotes in the names`)
	}
	for friend := range strings.FieldsSeq(list) {
		if friend != person {
			emit(person, friend)
			emit(friend, person)
		}
	}
	return nil
}
