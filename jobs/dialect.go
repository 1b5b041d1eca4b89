package jobs

import (
	"cmp"
	"errors"
	"strings"
	"unicode/utf8"

	"mrw/jobs/internal/records"
)

// Dialect describes a kind of CSV.
type Dialect struct {
	// Separator is a comma if it is zero. A file that starts with a line such as "sep=;" has its own.
	Separator byte
	NoHeader  bool // the first row of each file is data too
	// HeaderLine is the line, counted from 1, at which each file's table starts, below a title.
	HeaderLine int
	// Escape, within quotes, stands before a quote or itself. Spark writes a backslash.
	Escape byte
	// Decimal is the decimal mark for [Row.Number], and a point if it is zero.
	Decimal byte
	// Null is the text of a missing value, such as "NA", for [Row.IsNull].
	Null     string
	Encoding Encoding
	// Comment starts the lines that are passed over.
	Comment string
	// FreeFormat is for lists of numbers or names. A row is one line, and blanks around a field are dropped.
	// With no Separator, a file's fields end at commas or at blanks, as its first row shows.
	// Files with a header must all have the same columns.
	FreeFormat bool

	fromFlags, significantQuotes bool   // as in [records.Dialect]
	order                        *[]int // set only in a row's source, and only if its file has significant quotes: what columnOrder returns for that file
}

func (d Dialect) records() records.Dialect {
	return records.Dialect{
		Separator: d.Separator, Escape: d.Escape, Decimal: d.Decimal, NoHeader: d.NoHeader, FreeFormat: d.FreeFormat,
		HeaderLine: d.HeaderLine, Comment: d.Comment, FromFlags: d.fromFlags, SignificantQuotes: d.significantQuotes,
	}
}

// Encoding is the name of a text encoding, as web browsers know them: "windows-1252", "utf-16le", "shift_jis".
type Encoding string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (e *Encoding) UnmarshalText(text []byte) error {
	*e = Encoding(text)
	return records.CheckEncoding(string(text))
}

// Character is an argument of one character, or none.
type Character string

// UnmarshalText reads `\t` as a TAB.
func (c *Character) UnmarshalText(text []byte) error {
	if *c = Character(strings.ReplaceAll(string(text), `\t`, "\t")); utf8.RuneCountInString(string(*c)) != 1 {
		return errors.New(`write one character, or \t for a TAB`)
	}
	return nil
}

// TableFlags are the options with which a user describes CSV. Embed it in a job's arguments.
type TableFlags struct {
	Separator  Character `flag:"field-separator,t" default:"" help:"fields end at this character"`
	HeaderLine *int      `flag:"header-line" default:"" help:"the header is on this line of each file, or with 0 there is none"`
	Escape     Character `flag:"escape" default:"" help:"within quotes, this character stands before a quote"`
	Decimal    Character `flag:"decimal" default:"" help:"numbers have this decimal mark, and not a point"`
	Null       string    `flag:"null" default:"" help:"this text stands for a missing value"`
	Encoding   Encoding  `flag:"encoding" default:"" help:"convert the input from this encoding, such as windows-1252"`
}

// Dialect returns the job's usual dialect with the user's options in it.
func (f TableFlags) Dialect(usual Dialect) (Dialect, error) {
	d := usual
	d.fromFlags = true
	d.Null, d.Encoding = cmp.Or(f.Null, d.Null), cmp.Or(f.Encoding, d.Encoding)
	if f.HeaderLine != nil {
		d.HeaderLine, d.NoHeader = *f.HeaderLine, *f.HeaderLine == 0
	}
	for field, given := range map[*byte]Character{&d.Separator: f.Separator, &d.Escape: f.Escape, &d.Decimal: f.Decimal} {
		if given != "" {
			*field = given[0]
		}
	}
	return d, d.check()
}

func (d Dialect) check() error {
	switch {
	case d.Separator >= utf8.RuneSelf || strings.IndexByte("\"\r\n", d.Separator) >= 0:
		return errors.New("the separator of CSV is one ASCII character, and no quote")
	case d.Escape >= utf8.RuneSelf || d.Escape != 0 && d.Escape == cmp.Or(d.Separator, ','):
		return errors.New("the escape of CSV is one ASCII character, and not the separator")
	case d.Decimal != 0 && d.Decimal != '.' && d.Decimal != ',':
		return errors.New("the decimal mark is a point or a comma")
	case d.HeaderLine < 0:
		return errors.New("the header's line is counted from 1")
	}
	return nil
}
