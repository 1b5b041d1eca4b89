package streaming

import (
	"errors"
	"math"
	"strconv"

	"mrw/jobs/engine"
	"mrw/jobs/internal/records"
	"mrw/wire"
)

// inputFormat is how the lines of the input reach a mapper.
type inputFormat struct {
	source    engine.Source
	combined  bool          // one process reads all the files of a split
	keyValue  *lineSplitter // if nil, a line's key is its offset
	ignoreKey bool
	separator []byte

	isSequence   bool // the files are SequenceFiles
	keepsClasses bool // their keys and values are not converted to Text first
	needsText    bool // no command converts them either, so they must be Text already
}

func readInputFormat(r *propertyReader, paths []wire.Path) inputFormat {
	class := r.class(inputFormatProperty, "TextInputFormat", "KeyValueTextInputFormat", "NLineInputFormat", "CombineTextInputFormat",
		"SequenceFileAsTextInputFormat", "SequenceFileInputFormat")
	f := inputFormat{
		source: engine.Source{Paths: paths}, combined: class == "CombineTextInputFormat",
		ignoreKey: r.flag("stream.map.input.ignoreKey", class == "TextInputFormat"), separator: r.separator("stream.map.input.field.separator"),
	}
	switch class {
	case "TextInputFormat", "CombineTextInputFormat": // Hadoop's other formats ignore the delimiter
		if _, given := r.Properties[delimiterProperty]; given {
			f.source.Text.Delimiter = string(r.separator(delimiterProperty))
		}
	case "SequenceFileAsTextInputFormat", "SequenceFileInputFormat":
		f.source.Binary, f.source.Columnar = true, true
		f.isSequence, f.keepsClasses = true, class == "SequenceFileInputFormat"
	case "KeyValueTextInputFormat":
		separator := r.separator("mapreduce.input.keyvaluelinerecordreader.key.value.separator")
		f.keyValue = &lineSplitter{separator[:min(len(separator), 1)], 1} // Hadoop takes only its first byte
	case "NLineInputFormat":
		f.source.Scan = records.Lines
		f.source.RecordsPerMap = int(r.number("mapreduce.input.lineinputformat.linespermap", 1, 1, math.MaxInt32))
	}
	return f
}

func (f inputFormat) feed(t *engine.Task, in records.Input, stdin *commandInput) error {
	if !f.ignoreKey {
		return f.read(t, in, true, stdin.lines(f.separator))
	}
	bare := stdin.lines(nil)
	return f.read(t, in, false, func(_, value []byte) error { return bare(nil, value) })
}

// read passes on the pair of each record. Writing out a line's offset takes time, so it is done only on request.
func (f inputFormat) read(t *engine.Task, in records.Input, withOffsets bool, out emit) (err error) {
	if f.isSequence {
		err = f.readSequenceFile(t, in, out)
	} else {
		err = f.readLines(t, in, withOffsets, out)
	}
	if errors.Is(err, engine.ErrEnough) { // the task has been divided, and the command ends as usual
		return nil
	}
	return err
}

func (f inputFormat) readLines(t *engine.Task, in records.Input, withOffsets bool, out emit) error {
	var key []byte
	t.InText = true
	return records.Lines(in, func(value []byte, offset int64) error {
		if err := t.StartRecord(offset); err != nil {
			return err
		} else if f.keyValue != nil {
			key, value = f.keyValue.cut(value)
		} else if withOffsets {
			key = strconv.AppendInt(key[:0], t.ExactOffset(), 10)
		}
		return out(key, value)
	})
}
