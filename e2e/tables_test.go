package e2e

import (
	"testing"
)

func TestFoldersAreColumns(t *testing.T) {
	u := newUser(t)
	u.cluster(1)
	const top = "run=3/lake/" // which is above the table, and so no column of it
	u.write(top+"year=9/zip=007/a.csv", "n\n1\n")
	u.write(top+"year=10/zip=a%2Fb/a.csv", "n\n2\n")
	u.write(top+"year=__HIVE_DEFAULT_PARTITION__/zip=1/a.csv", "n\n3\n")
	want := `{"n":2,"year":10,"zip":"a/b"}` + "\n" + `{"n":1,"year":9,"zip":"007"}` + "\n" + `{"n":3,"year":null,"zip":"1"}` + "\n"
	for _, args := range [][]string{{"run", top}, {"submit", top}, {"run", top + "year=*/*/*.csv"}} {
		if got := u.mrw(args[0], "convert", args[1], "-", "--to", "jsonl"); got != want {
			t.Errorf("%s: got %q", args, got)
		}
	}
	if got := u.mrw("run", "group", top+"year=9", "-", "--by", "year", "--sum", "n"); got != "year,sum_n\n9,1\n" {
		t.Errorf("got %q", got)
	}
	if got := u.mrw("run", "sort", top+"year=9", "-", "--column", "n"); got != "n,year,zip\n1,9,007\n" {
		t.Errorf("got %q", got)
	}

	u.write(top+"year=8/zip=1/a.csv", "n\ntoo,wide\n")
	u.mentions(u.fails(1, "run", "group", top, "-", "--count"), "year=8/zip=1/a.csv, line 2")
	if got := u.mrw("run", "group", top, "-", "--sum", "n", "--where", "year > 8"); got != "sum_n\n3\n" {
		t.Errorf("with the damaged folder ruled out, got %q", got)
	}
	if got := u.mrw("run", "convert", top, "-", "--to", "csv", "--where", "year > 99"); got != "n,year,zip\n" {
		t.Errorf("with every folder ruled out, got %q", got)
	}
	u.write(top+"stray.csv", "n\n4\n")
	u.mentions(u.fails(1, "run", "group", top, "-", "--by", "year", "--where", "n == 4"), "stray.csv", `no column "year"`)
}

func TestDailyRunsKeepOneSchema(t *testing.T) {
	u := newUser(t)
	add := func(rows, format string) []string {
		u.write("today.csv", "day,zip,amount\n"+rows)
		return []string{"run", "convert", "today.csv", "lake", "--to", format, "--partition-by", "day", "--replace-partitions"}
	}
	u.mrw(add("1.5,007,1.25\n", "parquet")...)
	u.mrw(add("1.5,12,3\n2.25,13,4\n", "parquet")...)
	u.mentions(u.fails(1, add("3,14,0.125\n", "parquet")...), "0.125", "decimal(38,2)")
	u.mentions(u.fails(1, add("3,14,1\n", "csv")...), "one format")
	want := `{"zip":"13","amount":4.00,"day":2.25}` + "\n" + `{"zip":"12","amount":3.00,"day":1.50}` + "\n"
	if got := u.mrw("run", "sort", "lake", "-", "--column", "day:r", "--to", "jsonl"); got != want {
		t.Errorf("got %q", got)
	}
}
