package parquet

import (
	"fmt"

	"mrw/jobs/schema"
)

// leafReader decodes the entries of one leaf, in batches that stay within a page. An entry is two levels and a value, which may be null.
type leafReader struct {
	*node
	pageReader
	column string // the name of the column that the leaf belongs to

	inChunk int64 // entries that have not been decoded
	inPage  int

	dictionary     []schema.Value
	dictionaryRoom int64 // taken from the budget
	expanded       []byte

	// What is left of the page. Its values are either plain, or indexes into lookUp.
	repetitionRuns, definitionRuns, indexRuns hybrid
	plain                                     []byte
	lookUp                                    []schema.Value
	isIndexed                                 bool

	// The batch. A column that is not nested leaves its levels unset.
	values                            []schema.Value
	repetitions, definitions, indexes []int32
	isNested                          bool
	at                                int // the next entry, in a nested column
}

func (l *leafReader) explain(err error) error {
	return fmt.Errorf("%w, in the column %.60q", err, l.column)
}

// decode makes a batch of the page's next n entries.
func (l *leafReader) decode(n int) error {
	l.values, l.at = l.values[:n], 0
	l.inPage, l.inChunk = l.inPage-n, l.inChunk-int64(n)
	if l.repetition > 0 && !l.repetitionRuns.read(l.repetitions[:n]) {
		return damaged("a page has too few repetition levels")
	}
	present, definitions := n, l.definitions[:n]
	if l.definition > 0 && (l.isNested || !l.definitionRuns.skipRepeats(l.definition, n)) {
		if !l.definitionRuns.read(definitions) {
			return damaged("a page has too few definition levels")
		}
		for _, level := range definitions {
			if level > l.definition {
				return damaged("a definition level is %d, and the highest is %d", level, l.definition)
			} else if level < l.definition {
				present--
			}
		}
	}
	if l.isNull {
		return nil
	} else if err := l.decodeValues(l.values[:present]); err != nil {
		return err
	}
	for i := n - 1; i >= present; i-- { // until all the nulls are in their places
		if definitions[i] == l.definition {
			present--
			l.values[i] = l.values[present]
		} else {
			l.values[i] = schema.Value{}
		}
	}
	return nil
}

func (l *leafReader) decodeValues(dst []schema.Value) error {
	indexes, lookUp, ok := l.indexes[:len(dst)], l.lookUp, false
	if l.isIndexed {
		ok = l.indexRuns.read(indexes)
	} else {
		l.plain, ok = l.decodePlain(dst, l.plain)
	}
	if !ok {
		return damaged("a page has too few values")
	} else if !l.isIndexed {
		return nil
	}
	for i, index := range indexes {
		if uint(index) >= uint(len(lookUp)) {
			return damaged("a value is number %d in a dictionary of %d", index, len(lookUp))
		}
		dst[i] = lookUp[index]
	}
	return nil
}

// peek makes sure that the batch has the next entry, unless the chunk has ended.
func (l *leafReader) peek() (has bool, err error) {
	if l.at < len(l.values) {
		return true, nil
	} else if l.inChunk == 0 {
		return false, nil
	} else if err := l.startPage(); err != nil {
		return false, err
	}
	return true, l.decode(min(l.inPage, cap(l.values)))
}
