package text

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"mrw/jobs"
)

const special = "Special Characters"

func isPunctuation(r rune) bool { return unicode.IsPunct(r) || unicode.IsSymbol(r) }

// Dictionary writes each first letter and the words that start with it.
var Dictionary = jobs.New("dictionary", "list the words under their first letters", func(d *jobs.Driver, args jobs.InOut) error {
	type entry = jobs.Grouped[string, string]
	entries := jobs.Map(jobs.Lines(args.In...), func(_ *jobs.Task, line string, emit jobs.Emit[entry, jobs.None]) error {
		for token := range strings.FieldsSeq(line) {
			rest := strings.TrimLeftFunc(token, isPunctuation)
			word := strings.TrimRightFunc(rest, isPunctuation)
			for _, mark := range token[:len(token)-len(rest)] + rest[len(word):] {
				emit(entry{Group: special, Order: string(mark)}, jobs.None{})
			}
			if first, size := utf8.DecodeRuneInString(word); size > 0 {
				emit(entry{Group: string(unicode.ToUpper(first)), Order: word}, jobs.None{})
			}
		}
		return nil
	}).Combine(jobs.First).TotalOrder()

	return jobs.ReduceGroups(entries, func(_ *jobs.Task, letter string, words iter.Seq2[string, jobs.None], emit jobs.Emit[string, string]) error {
		var distinct []string
		for word := range words {
			if len(distinct) == 0 || distinct[len(distinct)-1] != word {
				distinct = append(distinct, word)
			}
		}
		emit(letter, strings.Join(distinct, " "))
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("Punctuation at either end of a word goes under "+special+".", jobs.Example{
	Args:   []string{"\"An apple, a bee.\"\n"},
	Output: "A\tAn a apple\nB\tbee\nSpecial Characters\t\" , .\n",
})
