package numeric

import (
	"errors"
	"math"
	"math/big"

	"mrw/jobs"
)

type piArgs struct {
	Maps    int
	Samples int64
}

func (args piArgs) Validate() error {
	if args.Maps < 1 || args.Samples < 1 || args.Samples > math.MaxInt64/4/int64(args.Maps) {
		return errors.New("MAPS and SAMPLES are at least 1, and their product less than 2e18")
	}
	return nil
}

// Pi estimates π from the share of points in a square that fall within its circle.
var Pi = jobs.New("pi", "estimate pi with SAMPLES points in each of MAPS maps", func(d *jobs.Driver, args piArgs) error {
	_, err := jobs.Map(jobs.Tasks(args.Maps), func(t *jobs.Task, task int64, _ jobs.Emit[jobs.None, jobs.None]) error {
		for point := task*args.Samples + 1; point <= (task+1)*args.Samples; point++ {
			// The conversions keep a processor from fusing the operations, and rounding otherwise.
			if x, y := halton(point, 2)-0.5, halton(point, 3)-0.5; float64(x*x)+float64(y*y) <= 0.25 {
				t.Count("pi.inside", 1)
			}
		}
		return nil
	}).Keep(d)
	if err == nil {
		d.Printf("Estimated value of Pi is %s\n", big.NewRat(4*d.Counter("pi.inside"), int64(args.Maps)*args.Samples).FloatString(20))
	}
	return err
}).Explain("The points are Halton's, as in Hadoop, so the estimate is the same every time.", jobs.Example{
	Args: []string{"10", "100"}, Prints: "Estimated value of Pi is 3.14800000000000000000\n",
})

// halton mirrors the digits of n about the point.
func halton(n, base int64) float64 {
	mirrored, scale := 0.0, 1.0
	for ; n > 0; n /= base {
		scale /= float64(base)
		mirrored += float64(float64(n%base) * scale)
	}
	return mirrored
}
