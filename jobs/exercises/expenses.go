package exercises

import (
	"cmp"
	"math/big"
	"regexp"
	"strings"

	"mrw/jobs"
)

type expensesArgs struct {
	jobs.InOut
	Categories jobs.In `flag:"categories" default:"" help:"a file of \"item category\" lines; items that it lacks go to Other"`
}

// amount is exact, and prints with as many decimals as it needs.
type amount struct{ Exact *big.Rat }

func (a amount) plus(b amount) amount { return amount{new(big.Rat).Add(a.Exact, b.Exact)} }

func (a amount) String() string {
	decimals, _ := a.Exact.FloatPrec()
	return a.Exact.FloatString(decimals)
}

var amountForm = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)$`)

// Expenses adds up amounts by category.
var Expenses = jobs.New("expenses", "add up amounts by item or by category", func(d *jobs.Driver, args expensesArgs) error {
	categories := map[string]string{}
	return tidyLines(args.In, func(line string, emit jobs.Emit[string, amount]) error {
		item, text := cutLast(line)
		if item == "" || !amountForm.MatchString(text) {
			return jobs.BadRecord(`a line is "item amount", with an amount like 1234.50; after a name that ends in a digit, put a TAB`)
		}
		if args.Categories != "" {
			item = cmp.Or(categories[item], "Other")
		}
		exact, _ := new(big.Rat).SetString(text)
		emit(item, amount{exact})
		return nil
	}).Setup(func(t *jobs.Task) error {
		if args.Categories == "" {
			return nil
		}
		return jobs.Lines(args.Categories).Each(t, func(line string) error { return addCategory(categories, strings.TrimSpace(line)) })
	}).Fold(amount.plus).Write(d, args.Out, jobs.Text)
}).Explain("A name may have spaces in it. A category with spaces needs a TAB or a comma before it.", jobs.Example{
	Args:   []string{"tea 2.10\nbread 1.9\nbus 2.75\n", "--categories=tea Food\nbread Food\n"},
	Output: "Food\t4\nOther\t2.75\n",
})

func addCategory(categories map[string]string, line string) error {
	switch item, category := cutLast(line); {
	case line == "":
	case item == "":
		return jobs.BadRecord(`a line is "item category"`)
	case cmp.Or(categories[item], category) != category:
		return jobs.BadRecord("%s is in %s already", item, categories[item])
	default:
		categories[item] = category
	}
	return nil
}

// ambiguous finds what may be an amount with a comma or a space in it.
var ambiguous = regexp.MustCompile(`\d(,\d[\d.]*|[ \x{a0}\x{202f}]\d{3}(\.\d*)?)$`)

// cutLast cuts a line at its last TAB, else between its two cells of CSV, else at its
// last space. Where that is in doubt, the name is empty.
func cutLast(line string) (name, last string) {
	at := strings.LastIndexByte(line, '\t')
	if two, err := cells(line, ','); at < 0 && ambiguous.MatchString(line) {
		return "", ""
	} else if at < 0 && err == nil && len(two) == 2 {
		line, at = two[0]+"\t"+two[1], len(two[0])
	} else if at < 0 && !strings.ContainsAny(line, `,;"`) {
		at = strings.LastIndexByte(line, ' ')
	}
	return strings.Join(strings.Fields(line[:at+1]), " "), strings.TrimSpace(line[at+1:])
}
