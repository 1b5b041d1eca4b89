package streaming

import (
	"errors"
	"strings"
	"testing"

	"mrw/wire"
)

// The results are those of Hadoop 3.4.2's Configuration.
func TestPropertiesExpandAsHadoopsDo(t *testing.T) {
	t.Setenv("E1", "one")
	t.Setenv("EMPTY", "")
	for assignments, want := range map[string]string{
		"x=${a}-${b};a=1;b=${a}2": "1-12", "x=${a}-${no}-${a};a=1": "1-${no}-${a}", "x=a${x}": "a${x}", "x=${y};y=b${y}": "${y}",
		"x=${${n}};n=a;a=1": "1", "x=${mapred.job.name};mapreduce.job.name=n": "n", "x=${a b}${a}$a${};a=1": "${a b}1$a${}", "x=${env.UNSET};env.UNSET=p": "p",
		"x=${env.E1} ${env.UNSET:-d} ${env.EMPTY:-d} ${env.EMPTY-d}. ${env.UNSET-d} ${env.UNSET}": "one d d . d ${env.UNSET}",
	} {
		given := Properties{}
		for assignment := range strings.SplitSeq(assignments, ";") {
			if err := given.Set(ExpandLocal(assignment)); err != nil {
				t.Fatal(err)
			}
		}
		if expanded, err := given.Expanded(); expanded["x"] != want || err != nil {
			t.Errorf("%s gives %q, want %q: %v", assignments, expanded["x"], want, err)
		}
	}
	if _, err := (Properties{"x": "a${y}", "y": "b${x}"}).Expanded(); !errors.Is(err, wire.ErrInvalid) {
		t.Errorf("a cycle gives %v", err)
	}
}
