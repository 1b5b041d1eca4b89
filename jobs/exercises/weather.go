package exercises

import (
	"cmp"
	"strconv"
	"strings"

	"mrw/jobs"
)

const missingTemperature = -9999

// Weather picks out the hot days and the cold ones.
var Weather = jobs.New("weather", "find the hot and the cold days", func(d *jobs.Driver, args jobs.InOut) error {
	return tidyLines(args.In, func(line string, emit jobs.Emit[string, string]) error {
		fields := strings.Fields(line)
		if len(fields) < 7 {
			return jobs.BadRecord("a day has at least 7 fields")
		}
		date, high, low := fields[1], fields[5], fields[6]
		maximum, highErr := strconv.ParseFloat(high, 64)
		minimum, lowErr := strconv.ParseFloat(low, 64)
		if cmp.Or(highErr, lowErr) != nil {
			return jobs.BadRecord("fields 6 and 7 are temperatures")
		}
		if maximum > 35 {
			emit("Hot Day "+date, high)
		}
		if minimum < 10 && minimum != missingTemperature {
			emit("Cold Day "+date, low)
		}
		return nil
	}).Sort().Write(d, args.Out, jobs.Text)
}).Explain("The input is daily lines of the US Climate Reference Network. Hot is a maximum above 35, and cold a minimum below 10.", jobs.Example{
	Args:   []string{"23907 20150101 2.423 -98.08 30.62 2.2 -0.6\n23907 20150809 2.423 -98.08 30.62 37.4 -9999.0\n"},
	Output: "Cold Day 20150101\t-0.6\nHot Day 20150809\t37.4\n",
})
