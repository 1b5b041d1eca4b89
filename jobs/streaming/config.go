package streaming

import (
	"cmp"
	"math"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"

	"mrw/jobs/subprocess"
	"mrw/wire"
)

// config is a streaming job's parsed arguments.
type config struct {
	mapper, combiner, reducer       *command // with no mapper or no reducer, pairs pass through
	mapOnly, aggregate              bool
	anyExitStatus                   bool
	divisibleMaps, divisibleReduces bool // as the user has declared
	shipped                         subprocess.Shipped
	variables                       []string // NAME=VALUE
	properties                      Properties
	maxVariableLength               int // of a property's value in the environment, or -1

	input                   inputFormat
	mapOutput, reduceOutput lineSplitter
	reduceInputSeparator    []byte
	outputSeparator         []byte
	sequenceOutput          *wire.SequenceForm // or else lines
	partitionFields         *keyFields         // or else the key's hash
	orderFields             *keyFields         // or else the key's bytes
	offsetKeys              bool               // the keys are LongWritables, in decimal
}

func configure(args []wire.Arg) (c *config, err error) {
	c = new(config)
	if c.properties, err = propertiesOf(args); err != nil {
		return nil, err
	}
	r := &propertyReader{Properties: c.properties}
	last := map[string]string{argMapper: "cat", argIO: "text"}
	var inputs []wire.Path
	for _, arg := range args {
		last[arg.Param] = arg.Text
		switch arg.Param {
		case argInput:
			inputs = append(inputs, wire.Path(arg.Text))
		case argFile, argArchive, argLink:
			r.err = cmp.Or(r.err, c.shipped.Add(arg))
		case argVariable:
			c.variables = append(c.variables, arg.Text)
			if _, err := c.properties.Expand(arg.Text); err != nil {
				r.refuse("-cmdenv: %v", err)
			} else if strings.IndexByte(arg.Text, '=') < 1 {
				r.refuse("-cmdenv takes NAME=VALUE, not %q", arg.Text)
			}
		case argMapper, argCombiner, argReducer:
			if strings.TrimSpace(arg.Text) == "" {
				r.refuse("the command after -%s is empty", strings.ToLower(arg.Param))
			}
		case argInputReader:
			r.refuse("-inputreader %s names a Java class, which mrw cannot run", arg.Text)
		case argConf:
			r.refuse("only `mrw hadoop` takes -conf: pass each property of %s with -D instead", arg.Text)
		}
	}
	if inputs == nil || last[argOutput] == "" {
		r.refuse("streaming needs -input and -output")
	} else if last[argIO] != "text" {
		r.refuse("-io %s is not supported: commands read and write text", last[argIO])
	}

	c.mapOnly = last[argReducer] == "NONE" || r.number(reducersProperty, 1, 0, wire.MaxReducers) == 0
	c.aggregate = strings.EqualFold(last[argReducer], "aggregate")
	c.mapper = c.command(r, "mapper", last[argMapper], "IdentityMapper")
	if !c.aggregate { // for which Hadoop puts its own combiner in place of the user's
		c.combiner = c.command(r, "combiner", last[argCombiner], "IdentityReducer")
	}
	if !c.mapOnly && !c.aggregate {
		c.reducer = c.command(r, "reducer", last[argReducer], "IdentityReducer")
	}
	c.maxVariableLength = int(r.number("stream.jobconf.truncate.limit", -1, math.MinInt32, math.MaxInt32))
	c.input = readInputFormat(r, inputs)
	c.readLayout(r)
	c.divisibleMaps, c.divisibleReduces = r.flag(divisibleMapsProperty, false), r.flag(divisibleReducesProperty, false)
	passesOffsets := c.mapper == nil && c.input.keyValue == nil && !c.input.isSequence
	if passesOffsets && !c.mapOnly {
		c.sortByOffset(r)
	}
	c.input.needsText = c.mapper == nil && c.input.keepsClasses
	c.sequenceOutput = readSequenceOutput(r, passesOffsets)
	return c, r.err
}

// sortByOffset is for the keys that IdentityMapper passes on from lines. Hadoop fails
// such a job as soon as something takes them for Text.
func (c *config) sortByOffset(r *propertyReader) {
	if c.combiner != nil || c.reducer != nil || c.aggregate || c.orderFields != nil {
		r.refuse("IdentityMapper's keys are the offsets of the lines, which Hadoop cannot give to a command, aggregate or a comparator: " +
			"write -mapper cat, or -inputformat KeyValueTextInputFormat")
	}
	c.offsetKeys = true
	c.orderFields = &keyFields{separator: []byte("\t"), specs: []keySpec{{first: keyPosition{1, 1}, numeric: true}}}
}

var javaClass = regexp.MustCompile(`^([a-z_]\w*\.)+[A-Z][\w$]*$`)

// command returns nil for the role's identity class.
func (c *config) command(r *propertyReader, role, text, identity string) *command {
	words, err := shellquote.Split(text)
	switch class := hadoopPackage.ReplaceAllString(text, ""); {
	case err != nil:
		r.refuse("the %s %q cannot be split into words: %v", role, text, err)
	case len(words) == 0 || class != text && class == identity:
		return nil
	case javaClass.MatchString(text) && !c.shipped.Has(text):
		r.refuse("the %s %s is a Java class, which mrw cannot run; if it is a script, ship it with -files", role, text)
	case joinsCommands(text):
		r.refuse("the %s `%s` looks like two commands%s; or quote the sign, if it is an argument", role, text, shellHint(text, c.shipped != nil))
	}
	return &command{text, words}
}

func (c *config) readLayout(r *propertyReader) {
	splitterOf := func(phase string) lineSplitter {
		fields := r.number("stream.num."+phase+".output.key.fields", 1, 1, math.MaxInt32)
		return lineSplitter{r.separator("stream." + phase + ".output.field.separator"), int(fields)}
	}
	c.mapOutput = splitterOf("map")
	c.reduceOutput = splitterOf("reduce")
	c.reduceInputSeparator = r.separator("stream.reduce.input.field.separator")
	c.outputSeparator = []byte(r.text("mapreduce.output.textoutputformat.separator", "\t"))
	c.anyExitStatus = !r.flag("stream.non.zero.exit.is.failure", true)

	if r.class(partitionerProperty, "HashPartitioner", "KeyFieldBasedPartitioner") != "HashPartitioner" {
		c.partitionFields = readKeyFields(r, "mapreduce.partition.keypartitioner.options")
		if count := r.number("num.key.fields.for.partition", 0, 0, math.MaxInt32); count > 0 {
			c.partitionFields.specs = []keySpec{{first: keyPosition{1, 1}, last: keyPosition{int(count), 0}}}
		}
	}
	if r.class(comparatorProperty, "Text$Comparator", "KeyFieldBasedComparator") == "KeyFieldBasedComparator" {
		if fields := readKeyFields(r, "mapreduce.partition.keycomparator.options"); fields.specs != nil {
			c.orderFields = fields
		}
	}
}
