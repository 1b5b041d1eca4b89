package tables

import (
	"testing"

	"mrw/jobs/jobstest"
)

func TestBlankTextIsNeitherTheLeastNorTheGreatestNumber(t *testing.T) {
	const table = "k,zip\na,007\na,\na,12\na,NA\nb,\n"
	got := jobstest.Run(t, Group, table, "--by=k", "--min=zip", "--max=zip", "--null=NA").Output
	if want := "k,min_zip,max_zip\na,007,12\nb,,\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
