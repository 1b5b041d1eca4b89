package jobs_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"mrw/jobs"
	"mrw/jobs/jobstest"
	"mrw/wire"
)

func csvOf[T any](paths ...jobs.In) jobs.Input[T] { return jobs.CSVOf[T](jobs.Dialect{}, paths...) }

// asLines is a job that writes an input's records as JSON.
func asLines[T any](input func(...jobs.In) jobs.Input[T]) *jobs.Job {
	return jobs.New("lines", "", func(d *jobs.Driver, args jobs.InOut) error {
		return jobs.Map(input(args.In...), func(_ *jobs.Task, record T, emit jobs.Emit[string, jobs.None]) error {
			text, err := json.Marshal(record)
			emit(string(text), jobs.None{})
			return err
		}).Write(d, args.Out, jobs.Text)
	})
}

// fileOf returns the one part that a format makes of some records.
func fileOf[T any](format jobs.Format[jobs.None, T], records ...T) (string, error) {
	result, err := jobstest.Try(jobs.New("write", "", func(d *jobs.Driver, args struct{ Out jobs.Out }) error {
		return jobs.Map(jobs.Tasks(1), func(_ *jobs.Task, _ int64, emit jobs.Emit[jobs.None, T]) error {
			for _, record := range records {
				emit(jobs.None{}, record)
			}
			return nil
		}).Write(d, args.Out, format)
	}))
	return result.Output, err
}

func parquetOf[T any](t *testing.T, records ...T) string {
	t.Helper()
	file, err := fileOf(jobs.AsParquet, records...)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

type (
	numbers struct {
		Small  int8
		Count  int
		Huge   uint64
		Single float32
		Double float64
		Flag   bool
	}
	leaf struct {
		Name string
		At   *time.Time `column:",nanos"`
	}
	everything struct {
		numbers
		Text     string `column:"the text"`
		Optional *int32
		Note     *string
		Price    int64    `column:",decimal(18,2)"`
		Wealth   *big.Int `column:",decimal(38,4)"`
		At       time.Time
		Days     []time.Time `column:",date"`
		Data     []byte
		ID       uuid.UUID
		Raw      json.RawMessage
		Address  netip.Addr
		Leaves   []*leaf
		Index    map[int16][]string
		Leaf     leaf
		ignored  chan int `column:"-"` //nolint:unused // it is there to be left out
	}
)

func orNil[T any](some *rapid.Generator[T]) *rapid.Generator[T] {
	return rapid.OneOf(rapid.Just(*new(T)), some)
}

var everythings = rapid.Custom(func(t *rapid.T) everything {
	text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"", " ", "null", "a,\"b\"\r\n"})).Filter(func(text string) bool { return !strings.Contains(text, "\x00") })
	times := func(from, to int64, convert func(int64) time.Time) *rapid.Generator[time.Time] {
		return rapid.Map(rapid.Int64Range(from, to), func(n int64) time.Time { return convert(n).UTC() })
	}
	leaves := rapid.Custom(func(t *rapid.T) leaf {
		return leaf{text.Draw(t, "name"), rapid.Ptr(times(-9e18, 9e18, func(n int64) time.Time { return time.Unix(0, n) }), true).Draw(t, "at")}
	})
	e := everything{
		numbers: numbers{
			rapid.Int8().Draw(t, "small"), rapid.Int().Draw(t, "count"), rapid.Uint64().Draw(t, "huge"),
			rapid.Float32().Draw(t, "single"), rapid.OneOf(rapid.Float64(), rapid.Just(math.Inf(-1))).Draw(t, "double"), rapid.Bool().Draw(t, "flag"),
		},
		Text:     text.Draw(t, "text"),
		Optional: rapid.Ptr(rapid.Int32(), true).Draw(t, "optional"),
		Note:     rapid.Ptr(text, true).Draw(t, "note"),
		Price:    rapid.Int64Range(1-1e18, 1e18-1).Draw(t, "price"),
		At:       times(time.Time{}.UnixMicro(), 250e15, time.UnixMicro).Draw(t, "at"),
		Days:     orNil(rapid.SliceOfN(times(-700_000, 2_900_000, func(n int64) time.Time { return time.Unix(n*86400, 0) }), 0, 3)).Draw(t, "days"),
		Data:     orNil(rapid.SliceOfN(rapid.Byte(), 0, 9)).Draw(t, "data"),
		ID:       uuid.UUID(rapid.SliceOfN(rapid.Byte(), 16, 16).Draw(t, "id")),
		Raw:      rapid.SampledFrom([]json.RawMessage{nil, []byte(`{"a": [1]}`), []byte("null")}).Draw(t, "raw"),
		Address:  rapid.SampledFrom([]netip.Addr{{}, netip.IPv6Loopback()}).Draw(t, "address"),
		Leaves:   orNil(rapid.SliceOfN(rapid.Ptr(leaves, true), 0, 3)).Draw(t, "leaves"),
		Index:    orNil(rapid.MapOfN(rapid.Int16(), orNil(rapid.SliceOfN(text, 0, 2)), 0, 4)).Draw(t, "index"),
		Leaf:     leaves.Draw(t, "leaf"),
	}
	if n := rapid.Int64().Draw(t, "wealth"); n != 0 {
		e.Wealth = new(big.Int).Lsh(big.NewInt(n), rapid.UintRange(0, 60).Draw(t, "shift"))
	}
	return e
})

func TestStructsReadBackAsTheyWereWritten(t *testing.T) {
	for name, format := range map[string]struct {
		write jobs.Format[jobs.None, everything]
		read  func(...jobs.In) jobs.Input[everything]
	}{"csv": {jobs.AsCSVOf[jobs.None, everything], csvOf[everything]}, "parquet": {jobs.AsParquet[jobs.None, everything], jobs.Parquet[everything]}} {
		t.Run(name, func(t *testing.T) {
			rapid.Check(t, func(t *rapid.T) {
				want := rapid.SliceOfN(everythings, 0, 8).Draw(t, "records")
				file, err := fileOf(format.write, want...)
				if again, _ := fileOf(format.write, want...); err != nil || again != file {
					t.Fatalf("wrote %q and then %q: %v", file, again, err)
				}
				var got []everything
				_, err = jobstest.Try(jobs.New("read", "", func(d *jobs.Driver, args struct{ In jobs.In }) (err error) {
					got, err = format.read(args.In).Collect(d)
					return err
				}), file)
				if err != nil || len(got) != len(want) || len(want) > 0 && !reflect.DeepEqual(got, want) {
					t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
				}
			})
		})
	}
}

type one[T any] struct{ X T }

func TestFieldsFindTheirColumns(t *testing.T) {
	type order struct {
		OrderID int
		Note    string `column:"Note"`
	}
	job := asLines(csvOf[order])
	expect(t, job, `{"OrderID":7,"Note":""}`+"\n"+`{"OrderID":8,"Note":"b"}`+"\n", "note,ORDER id,Note\na, 007 ,\n", "Note,order_id\nb,8\n")
	expect(t, job, `error: input1, line 2: the field jobs_test.order.OrderID matches two columns, "order_id" and "OrderId"`, "order_id,OrderId,Note\n1,2,a\n")
	expect(t, job, `error: there is no column "Note" for the field jobs_test.order.Note, only ["order_id" "note"]`, "order_id,note\n1,a\n", "--skip-bad=9")
	expect(t, job, "error: Separator", "order_id;Note\n1;a\n")
	expect(t, asLines(func(paths ...jobs.In) jobs.Input[struct{ Column2 *float64 }] {
		return jobs.CSVOf[struct{ Column2 *float64 }](jobs.Dialect{NoHeader: true, Separator: ';', Decimal: ',', Null: "NA"}, paths...)
	}), `{"Column2":1.5}`+"\n"+`{"Column2":null}`+"\n", "a;1,5\nb;NA\n")
}

func TestNoValueIsChangedToFitItsField(t *testing.T) {
	type date struct {
		X time.Time `column:",date"`
	}
	type price struct {
		X int16 `column:",decimal(9,2)"`
	}
	for _, c := range []struct {
		job        *jobs.Job
		text, want string
	}{
		{asLines(csvOf[one[int8]]), "128", `error: line 2: x is "128", which does not fit the field jobs_test.one[int8].X, of type int8, in the record "128,y"`},
		{asLines(csvOf[one[int]]), "1.5", "error: does not fit"},
		{asLines(csvOf[one[uint]]), "-1", "error: does not fit"},
		{asLines(csvOf[one[int]]), "", "error: x has no value, and the field jobs_test.one[int].X cannot be nil: make it a pointer"},
		{asLines(csvOf[one[[]int]]), "[null]", "error: the field jobs_test.one[[]int].X[i] cannot be nil"},
		{asLines(csvOf[one[map[int]int]]), `"{""1"":1,""01"":2}"`, "error: x has a key twice"},
		{asLines(csvOf[one[netip.Addr]]), "1.2.3", "error: IPv4 address too short"},
		{asLines(csvOf[one[*string]]), "", "null"},
		{asLines(csvOf[one[*string]]), `""`, `""`},
		{asLines(csvOf[one[[]byte]]), `""`, `""`},
		{asLines(csvOf[one[*int]]), `""`, "null"},
		{asLines(csvOf[price]), "1.5", "150"},
		{asLines(csvOf[price]), "1.505", "error: it takes a decimal(9,2)"},
		{asLines(csvOf[price]), "400", `error: x is "400.00", which does not fit`},
		{asLines(csvOf[one[time.Time]]), "2026-01-05", `"2026-01-05T00:00:00Z"`},
		{asLines(csvOf[one[time.Time]]), "2026-01-05 10:00:00", `"2026-01-05T10:00:00Z"`},
		{asLines(csvOf[one[time.Time]]), "2026-01-05T10:00:00+02:00", `"2026-01-05T08:00:00Z"`},
		{asLines(csvOf[one[time.Time]]), "2026-01-05T10:00:00.0000001Z", "error: the tag option nanos"},
		{asLines(csvOf[date]), "2026-01-05 00:00:00", `"2026-01-05T00:00:00Z"`},
		{asLines(csvOf[date]), "2026-01-05 00:00:01", "error: with no time of day"},
	} {
		if !strings.HasPrefix(c.want, "error: ") {
			c.want = `{"X":` + c.want + "}\n"
		}
		expect(t, c.job, c.want, "x,y\n"+c.text+",y\n")
	}
	noon := time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)
	expect(t, writing(jobs.AsCSVOf, date{noon}), "error: with no time of day")
	expect(t, writing(jobs.AsCSVOf, date{time.Date(2026, 1, 5, 0, 0, 0, 0, time.FixedZone("", 3600))}), "key,x\nk,2026-01-05\n")
	expect(t, writing(jobs.AsCSVOf, noon.Add(1)), "error: the tag option nanos")
	expect(t, writing(jobs.AsCSVOf, json.RawMessage("{")), "error: is not JSON")
	expect(t, writing(jobs.AsCSVOf, struct {
		X int `column:",decimal(2,1)"`
	}{100}), `error: x is "10.0", which does not fit`)
}

func TestParquetIsConvertedToTheFields(t *testing.T) {
	type address struct {
		Zip    int32 `column:"ZipCode"`
		Street string
	}
	type stored struct {
		ID     int32
		Day    time.Time `column:",date"`
		Homes  []address
		Rating *float32
	}
	type wanted struct {
		ID    string
		Day   time.Time
		Homes []struct{ ZipCode int64 }
	}
	file := parquetOf(t, stored{7, time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC), []address{{300, "a"}}, nil})
	expect(t, asLines(jobs.Parquet[wanted]), `{"ID":"7","Day":"2026-01-05T00:00:00Z","Homes":[{"ZipCode":300}]}`+"\n", file)
	expect(t, asLines(jobs.Parquet[struct{ Homes []struct{ ZipCode int8 } }]), `error: homes is "300", which does not fit the field`, file)
	expect(t, asLines(jobs.Parquet[struct{ Homes []struct{ Town string } }]), `error: there is no column "town"`, file)
	expect(t, asLines(jobs.Parquet[struct{ Rating float64 }]), "error: make it a pointer", file)

	midnight := time.Date(1960, 1, 5, 0, 0, 0, 0, time.UTC)
	dates := asLines(jobs.Parquet[struct {
		X time.Time `column:",date"`
	}])
	expect(t, dates, `{"X":"1960-01-05T00:00:00Z"}`+"\n", parquetOf(t, one[time.Time]{midnight}))
	expect(t, dates, "error: with no time of day", parquetOf(t, one[time.Time]{midnight.Add(time.Second)}))
	expect(t, asLines(jobs.Parquet[struct{ At time.Time }]), "error: the tag option nanos", parquetOf(t, leaf{At: new(midnight.Add(1))}))
}

type marshalsOnly int

func (marshalsOnly) MarshalText() ([]byte, error) { return []byte("text"), nil }

func TestTypesThatAreNoColumnsAreRefused(t *testing.T) {
	type tree struct{ Children []tree }
	for want, job := range map[string]*jobs.Job{
		"string is not a struct":                   asLines(csvOf[string]),
		"has no field for a column":                asLines(csvOf[jobs.None]),
		".X[key], of type chan int, cannot be a":   asLines(csvOf[one[map[string]chan int]]),
		".X, of type [2]int, cannot be a":          asLines(jobs.Parquet[one[[2]int]]),
		".x is not exported":                       asLines(csvOf[struct{ x int }]),
		"is an embedded pointer":                   asLines(csvOf[struct{ *leaf }]),
		"it holds itself":                          asLines(csvOf[tree]),
		"its keys are pointers or structs":         asLines(csvOf[one[map[leaf]int]]),
		"it has MarshalText, and no UnmarshalText": asLines(csvOf[one[marshalsOnly]]),
		`its tag has the option "date"`: asLines(csvOf[struct {
			X string `column:",date"`
		}]),
	} {
		expect(t, job, "error: "+want, "")
	}
	expect(t, writing[any](jobs.AsParquet), "error: the value, of type interface {}, cannot be a column")
	expect(t, writing[struct{ Key int }](jobs.AsCSVOf), `error: the column "key" twice`)
}

func TestColumnsAreNamedInSnakeCase(t *testing.T) {
	type names struct {
		OrderID, HTTPServer, UserIDs, Line2, ÉtéX marshalsOnly
		time.Time
		Sorted map[string]int
	}
	expect(t, writing(jobs.AsCSVOf, names{Sorted: map[string]int{"b": 1, "a": 2, "c": 3}}),
		"key,order_id,http_server,user_ids,line2,été_x,time,sorted\n"+`k,text,text,text,text,text,0001-01-01T00:00:00Z,"{""a"":2,""b"":1,""c"":3}"`+"\n")
}

func TestFoldersFillFieldsAndAreSkipped(t *testing.T) {
	type sale struct {
		Run     int
		StoreID *int
		Region  string
		N       int
	}
	root := filepath.Join(t.TempDir(), "n=9", "run=3")
	for name, content := range map[string]string{
		"StoreId=1/region=a%2Fb/part": "n,region\n1,other\n2,other\n",
		"StoreId=2/region=c/part":     "not, as it should be,\n\"a table",
		"StoreId=__HIVE_DEFAULT_PARTITION__/region=__HIVE_DEFAULT_PARTITION__/part": "n\n3\n",
	} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	where := func(conditions ...jobs.Condition) *jobs.Job {
		return asLines(func(...jobs.In) jobs.Input[sale] {
			sales := csvOf[sale](jobs.In(wire.SchemeFile.Path(root)))
			for _, condition := range conditions {
				sales = sales.Where(condition)
			}
			return sales
		})
	}
	row := func(store, region string, n int) string {
		return fmt.Sprintf(`{"Run":3,"StoreID":%s,"Region":%q,"N":%d}`+"\n", store, region, n)
	}
	expect(t, where(`region != "c"`), row("1", "a/b", 1)+row("1", "a/b", 2)+row("null", "", 3), "")
	expect(t, where("store_id == 1", "", "N == 2 or n == 3"), row("1", "a/b", 2), "")
	expect(t, where("n == 1"), "error: region=c/part", "")
	expect(t, where("price > 1"), `error: the struct has no field for the column "price"`, "")
	expect(t, asLines(func(paths ...jobs.In) jobs.Input[string] { return jobs.Lines(paths...).Where("n > 1") }), "error: Where must come straight after", "")
}

func TestColumnsThatNameFoldersAreLeftOutOfTheFiles(t *testing.T) {
	type place struct {
		Region string
		Day    *time.Time `column:",date"`
	}
	day := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	by := func(columns ...string) *jobs.Job {
		return jobs.New("by", "", func(d *jobs.Driver, args struct{ Out jobs.Out }) error {
			return jobs.Map(jobs.Tasks(1), func(_ *jobs.Task, _ int64, emit jobs.Emit[place, []int]) error {
				emit(place{"a/b", &day}, []int{1})
				emit(place{}, []int{2})
				return nil
			}).WritePartitionedBy(d, args.Out, jobs.AsCSVOf, columns...)
		})
	}
	got := map[string]string{}
	for name, content := range jobstest.Run(t, by("day", "region")).Extras {
		got[filepath.Dir(name)] = content
	}
	if want := (map[string]string{
		"day=2026-01-05/region=a%2Fb": "value\n[1]\n", "day=__HIVE_DEFAULT_PARTITION__/region=__HIVE_DEFAULT_PARTITION__": "value\n[2]\n",
	}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	expect(t, by("Region"), `error: by "Region", and its columns are ["region" "day" "value"]`)
	expect(t, by("value"), `error: cannot be partitioned by "value", which is a list(int64)`)
}
