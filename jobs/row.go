package jobs

import (
	"cmp"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// Row is a record of CSV.
type Row struct {
	Fields []string
	Header []string // shared by the rows of a file; nil if it has none
	text   string
	source *Dialect // with the file's separator
}

func (r Row) dialect() *Dialect {
	if r.source == nil {
		return &plainDialect
	}
	return r.source
}

var plainDialect Dialect

// String is the row as it stands in the file.
func (r Row) String() string { return r.text }

// IsNull reports whether field i is the dialect's text for a missing value.
func (r Row) IsNull(i int) bool {
	return r.source != nil && r.source.Null != "" && r.source.isNull(r.Fields[i])
}

func (d *Dialect) isNull(field string) bool {
	return strings.TrimSpace(field) == d.Null
}

// isEmptyText reports whether field i, which is empty, is written as "", and so is empty text and not null.
// That does not hold if all other fields are bare and empty, because a row of nulls is written with its first field in quotes.
func (r Row) isEmptyText(i int) bool {
	d, text := r.dialect(), r.text
	separator := string(rune(d.Separator))
	if d.order == nil || !strings.Contains(text, `""`) || strings.TrimRight(text, separator) == `""` {
		return false
	} else if *d.order != nil {
		i = (*d.order)[i]
	}
	for ; i > 0; i-- {
		for strings.HasPrefix(text, `"`) { // again after a doubled quote
			_, text, _ = strings.Cut(text[1:], `"`)
		}
		_, text, _ = strings.Cut(text, separator)
	}
	return strings.HasPrefix(text, `""`)
}

// Number returns field i as a decimal number in Go's syntax, such as "-1.5e3", with all of its digits.
// It returns "" for a field that is blank or null, and otherwise an error that a mapper can return as it is.
func (r Row) Number(i int) (string, error) {
	d := r.dialect()
	switch text, mark := strings.TrimSpace(r.Fields[i]), cmp.Or(d.Decimal, '.'); {
	case text == "" || text == d.Null:
		return "", nil
	case !isNumber(text, mark):
		return "", r.notANumber(i, text, mark)
	case mark == ',':
		return strings.Replace(text, ",", ".", 1), nil
	default:
		return text, nil
	}
}

func (r Row) notANumber(i int, text string, mark byte) error {
	option := r.dialect().records().Option
	switch other := '.' + ',' - mark; {
	case isNumber(text, other):
		return BadInput("%s is %q: if %q is its decimal mark, name that with %s, and if it separates thousands, remove it", r.nameOf(i), text, other, option("--decimal", "Decimal"))
	case groupedDigits.MatchString(text) && strings.Count(text, string(rune(mark))) < 2:
		return BadInput("%s is %q: save the numbers without a separator of thousands", r.nameOf(i), text)
	}
	return BadRecord("%s is %.60q, which is not a number like -1234.5 (%s names the text of a missing value)", r.nameOf(i), text, option("--null", "Null"))
}

// Float is [Row.Number] for a field that must have a value.
func (r Row) Float(i int) (float64, error) {
	if d := r.dialect(); r.Fields[i] != d.Null {
		if x, ok := shortDecimal(r.Fields[i], cmp.Or(d.Decimal, '.')); ok {
			return x, nil
		}
	}
	text, err := r.Number(i)
	if err != nil {
		return 0, err
	} else if text == "" {
		return 0, BadRecord("%s has no value", r.nameOf(i))
	}
	x, _ := strconv.ParseFloat(text, 64)
	if math.IsInf(x, 0) {
		return 0, BadRecord("%s is %.60s, which is too large", r.nameOf(i), text)
	}
	return x, nil
}

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// shortDecimal reads a number such as -12.5 of up to 15 characters after its sign. Its digits and the
// power of ten are then both exact as floats, so their quotient is correctly rounded.
func shortDecimal(text string, mark byte) (x float64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	if text == "" || len(text) >= len(powersOfTen) {
		return 0, false
	}
	var digits int64
	var decimals int
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 {
			digits = 10*digits + int64(digit)
		} else if text[i] == mark && decimals == 0 && i+1 < len(text) {
			decimals = len(text) - i - 1
		} else {
			return 0, false
		}
	}
	if x = float64(digits) / powersOfTen[decimals]; negative {
		x = -x
	}
	return x, true
}

func (r Row) nameOf(i int) string {
	if i < len(r.Header) && r.Header[i] != "" {
		return r.Header[i]
	}
	return "field " + strconv.Itoa(i+1)
}

var groupedDigits = regexp.MustCompile(`^[-+]?\d{1,3}([.,' \x{a0}\x{202f}]\d{2,3})*[.,' \x{a0}\x{202f}]\d{3}([.,]\d+)?$`)

// isNumber accepts a sign, digits with at most one decimal mark, and an exponent of up to nine digits.
func isNumber(text string, mark byte) bool {
	text, digits := skipDigits(cutSign(text))
	if text != "" && text[0] == mark {
		var fraction int
		text, fraction = skipDigits(text[1:])
		digits += fraction
	}
	if text == "" || digits == 0 || text[0] != 'e' && text[0] != 'E' {
		return text == "" && digits > 0
	}
	text, digits = skipDigits(cutSign(text[1:]))
	return text == "" && digits > 0 && digits <= 9
}

func cutSign(text string) string {
	if text != "" && (text[0] == '-' || text[0] == '+') {
		return text[1:]
	}
	return text
}

func skipDigits(text string) (rest string, count int) {
	for count < len(text) && '0' <= text[count] && text[count] <= '9' {
		count++
	}
	return text[count:], count
}
