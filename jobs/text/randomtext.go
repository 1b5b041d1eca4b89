package text

import (
	"math/rand/v2"
	"strings"

	"mrw/jobs"
)

type randomTextArgs struct {
	Size jobs.Size
	Out  jobs.Out
}

const randomLineSize = 100

// RandomTextWriter writes lines of made-up words, the same on every run.
var RandomTextWriter = jobs.New("randomtextwriter", "write text of random words", func(d *jobs.Driver, args randomTextArgs) error {
	words := madeUpWords(1000)
	rows := jobs.Rows((int64(args.Size)+randomLineSize-1)/randomLineSize, randomLineSize)
	return jobs.Map(rows, func(_ *jobs.Task, row int64, emit jobs.Emit[string, jobs.None]) error {
		random := rand.New(rand.NewPCG(uint64(row), 1))
		var line strings.Builder
		for line.Len() < randomLineSize-3 { // the last word runs over by about that much
			line.WriteString(words[random.IntN(len(words))] + " ")
		}
		emit(strings.TrimSpace(line.String()), jobs.None{})
		return nil
	}).Write(d, args.Out, jobs.Text)
}).Explain("It writes about SIZE bytes, in lines of about 100, from a vocabulary of 1,000 words.", jobs.Example{
	Args:   []string{"100"},
	Output: "solpe winor wi normande norquifi goven solquide luratde filu manmande luratfi perat manquifi solman\n",
})

// madeUpWords spells the numbers from 1 in syllables, so all differ.
func madeUpWords(count int) []string {
	syllables := strings.Fields("ba de fi go lu man nor pe qui rat sol tu ven wi zo")
	words := make([]string, count)
	for i := range words {
		for n := i + 1; n > 0; n /= len(syllables) {
			words[i] += syllables[n%len(syllables)]
		}
	}
	return words
}
