package tables

import (
	"errors"
	"iter"

	"mrw/jobs"
)

// joiner pairs records of type R, and writes pairs of K and V.
type joiner[R, K, V any] struct {
	sides    [2]joinInput[R]
	kind     string // inner, left or outer
	anyOrder bool
	null     string // unless it is empty, this key stands for null, and matches no other
	advice   string // for a join that pairs nothing
	emit     func(emit jobs.Emit[K, V], key string, others joined) error
}

func (j *joiner[R, K, V]) run(d *jobs.Driver, write func(jobs.Step[K, V]) error) error {
	small, err := j.findSmallSide(d)
	if err != nil {
		return err
	}
	if small.Found {
		err = write(j.inMaps(small))
	} else {
		err = write(j.inReducers())
	}
	if err == nil {
		err = checkEncodings(func(name string) int64 { return d.Counter(name) + small.Counts[name] }, j.sides[left].textKeys, j.sides[right].textKeys)
	}
	if err == nil && d.Counter("join.pairs") == 0 && (small.Found || d.Counter("map_output_records") > 0) {
		d.Printf("No key is in both inputs.%s\n", j.advice)
	}
	return err
}

func (j *joiner[R, K, V]) isNull(compared string) bool { return j.null != "" && compared == j.null }

// mapRows calls visit for each row of a side.
func mapRows[R, K, V any](in joinInput[R], visit func(t *jobs.Task, compared string, row joinRow, emit jobs.Emit[K, V]) error) jobs.Mapped[K, V] {
	return jobs.Map(in.records, func(t *jobs.Task, record R, emit jobs.Emit[K, V]) error {
		compared, row, err := in.cut(t, record)
		if err == nil {
			return visit(t, compared, row, emit)
		} else if errors.Is(err, errBlank) {
			return nil
		}
		return err
	}).Divisible()
}

func (j *joiner[R, K, V]) inReducers() jobs.Step[K, V] {
	keyed := func(from side) jobs.Mapped[joinKey, joinRow] {
		return mapRows(j.sides[from], func(_ *jobs.Task, compared string, row joinRow, emit jobs.Emit[joinKey, joinRow]) error {
			emit(joinKey{Group: compared, Order: from}, row)
			return nil
		})
	}
	rows := jobs.Union(keyed(left), keyed(right))
	if !j.anyOrder {
		rows = rows.TotalOrder()
	}
	var partners *jobs.Buffer[joinRow]
	var task *jobs.Task
	var out jobs.Emit[K, V]
	var compared string
	var anyLeft bool
	var err error
	write := func(key string, others joined) bool {
		err = j.emit(out, key, others)
		return err == nil
	}
	unpairedRight := func(row joinRow) bool {
		return j.kind != "outer" || write(row.key(compared), joined{j.sides[left].missing, row.Others})
	}
	visit := func(from side, row joinRow) bool { // a range loop would allocate its body for every key
		if from == right && j.isNull(compared) {
			return unpairedRight(row)
		} else if from == right {
			partners.Add(row)
			return true
		}
		key := row.key(compared)
		anyLeft = true
		task.Count("join.pairs", int64(partners.Len()))
		for partner := range partners.All() {
			if !write(key, joined{row.Others, partner.Others}) {
				return false
			}
		}
		return partners.Len() > 0 || j.kind == "inner" || write(key, joined{row.Others, j.sides[right].missing})
	}
	return jobs.ReduceGroups(rows, func(t *jobs.Task, group string, rows iter.Seq2[side, joinRow], emit jobs.Emit[K, V]) error {
		task, out, compared, anyLeft = t, emit, group, false
		partners.Reset()
		if rows(visit); !anyLeft && j.kind == "outer" {
			partners.All()(unpairedRight)
		}
		return err
	}).Setup(func(t *jobs.Task) error {
		partners = jobs.NewBuffer[joinRow](t)
		return nil
	}).Divisible()
}
