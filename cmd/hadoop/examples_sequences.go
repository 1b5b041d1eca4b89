package hadoop

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"mrw/wire"
)

// randomWriterOldNames are Hadoop 1's names for the properties, after "mapreduce.".
var randomWriterOldNames = map[string]string{
	"randomwriter.totalbytes": "test.randomwrite.total_bytes", "randomwriter.bytespermap": "test.randomwrite.bytes_per_map",
	"randomwriter.mapsperhost": "test.randomwriter.maps_per_host",
	"randomwriter.minkey":      "test.randomwrite.min_key", "randomwriter.maxkey": "test.randomwrite.max_key",
	"randomwriter.minvalue": "test.randomwrite.min_value", "randomwriter.maxvalue": "test.randomwrite.max_value",
	"randomtextwriter.totalbytes": "test.randomtextwrite.total_bytes", "randomtextwriter.bytespermap": "test.randomtextwrite.bytes_per_map",
	"randomtextwriter.mapsperhost": "test.randomtextwrite.maps_per_host",
	"randomtextwriter.minwordskey": "test.randomtextwrite.min_words_key", "randomtextwriter.maxwordskey": "test.randomtextwrite.max_words_key",
	"randomtextwriter.minwordsvalue": "test.randomtextwrite.min_words_value", "randomtextwriter.maxwordsvalue": "test.randomtextwrite.max_words_value",
}

// randomWriter is for randomtextwriter too.
func (c *exampleCall) randomWriter() (err error) {
	number := func(name string, least, otherwise int64) int64 {
		name = c.name + "." + name
		text := cmp.Or(c.properties["mapreduce."+name], c.properties[randomWriterOldNames[name]], fmt.Sprint(otherwise))
		n, parseErr := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
		if parseErr != nil || n < least {
			err = cmp.Or(err, usagef("mapreduce.%s cannot be %q: write a whole number from %d up", name, text, least))
		}
		return max(n, least)
	}
	lengths := func(of string, least, most int64) string {
		return fmt.Sprint(number("min"+of, 0, least), "-", number("max"+of, 0, most))
	}
	var options map[string]int
	if c.name == "randomwriter" {
		c.setFlag("key-length", lengths("key", 10, 1000))
		c.setFlag("value-length", lengths("value", 0, 20000))
	} else {
		c.setFlag("key-length", lengths("wordskey", 5, 10))
		c.setFlag("value-length", lengths("wordsvalue", 10, 100))
		c.setFlag("words", true)
		options = map[string]int{"-outFormat": 1}
	}
	perMap := number("bytespermap", 1, 1<<30)
	maps := min(min(number("mapsperhost", 1, 10), wire.MaxMaps)*c.countWorkers(), math.MaxInt64/perMap)
	total := number("totalbytes", 1, maps*perMap)
	if total > perMap {
		total -= total % perMap // as Hadoop runs only whole maps
	}
	given, optionsErr := c.cutOptions(options)
	if err := cmp.Or(err, optionsErr, c.needOperands("OUT"), c.setClass("to", given, "-outFormat", outputFormats...)); err != nil {
		return err
	}
	c.info("Running %d maps, which write %s in all", max(total/perMap, 1), humanize.IBytes(uint64(total)))
	c.setFlag("map-size", perMap)
	c.operands = slices.Insert(c.operands, 0, fmt.Sprint(total))
	delete(c.properties, reducersProperty) // it has none, whatever that says
	return nil
}

// countWorkers is 1 unless plain paths mean the cluster's store. If the master cannot be asked, submitting reports that.
func (c *exampleCall) countWorkers() (count int64) {
	if c.client != nil && c.root.Scheme() == wire.SchemeCluster {
		workers, _ := c.client.Workers(c.ctx)
		for _, worker := range workers {
			if worker.State == wire.Alive {
				count++
			}
		}
	}
	return max(count, 1)
}

var (
	inputFormats  = []string{"SequenceFileInputFormat", "KeyValueTextInputFormat"}
	outputFormats = []string{"SequenceFileOutputFormat", "TextOutputFormat"}
	writables     = []string{"BytesWritable", "Text"}
)

// cutShuffleOptions takes the options that sort and join share, and one more.
func (c *exampleCall) cutShuffleOptions(own string, values int) (map[string]string, error) {
	given, err := c.cutOptions(map[string]int{"-r": 1, "-inFormat": 1, "-outFormat": 1, "-outKey": 1, "-outValue": 1, own: values})
	if reducers, isGiven := given["-r"]; isGiven {
		c.properties[reducersProperty] = reducers
	}
	c.reducers = 0
	return given, cmp.Or(err, c.setClass("from", given, "-inFormat", inputFormats...), c.setClass("key", given, "-outKey", writables...))
}

func (c *exampleCall) sort() error {
	given, err := c.cutShuffleOptions("-totalOrder", 3)
	if _, isGiven := given["-totalOrder"]; isGiven {
		c.setFlag("total-order", true)
	}
	return cmp.Or(err, c.needOperands("IN OUT"), c.setClass("to", given, "-outFormat", outputFormats...), c.setClass("value", given, "-outValue", writables...))
}

func (c *exampleCall) join() error {
	given, err := c.cutShuffleOptions("-joinOp", 1)
	if err == nil && hadoopPackage.ReplaceAllString(given["-outFormat"], "") != "TextOutputFormat" {
		return usagef("join writes only text, because mrw has no TupleWritable for a SequenceFile: pass -outFormat org.apache.hadoop.mapreduce.lib.output.TextOutputFormat")
	}
	c.setFlag("type", cmp.Or(given["-joinOp"], "inner"))
	return err
}
