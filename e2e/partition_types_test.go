package e2e

import "testing"

// Other engines read a table with the types of its first file, and would round 2.25 to fit 1.5's.
func TestPartitionsThatAreFetchedTakeTheTypesOfTheTable(t *testing.T) {
	u := newUser(t)
	u.cluster(1)
	add := func(row string) []string {
		u.write("new.csv", "day,price\n"+row+"\n")
		return []string{"submit", "convert", "new.csv", "table", "--to=parquet", "--partition-by=day", "--add-partitions"}
	}
	u.mrw(add("1,1.5")...)
	u.mentions(u.fails(1, add("2,2.25")...), "does not fit the type that the table has")
	u.mrw(add("3,4")...)
	u.prints("price,day\n4.0,3\n", "submit", "convert", "table/day=3", "-", "--to=csv")
}
