package master

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"mrw/master/namespace"
	"mrw/wire"
)

var newFieldSample = flag.String("new-field-sample", "", "write testdata/every-field/`NAME`, with every field that is stored now")

// A sample in testdata/every-field has each stored type once, with every field set that its build had. Each value is
// computed from the field's name on disk, so the sample says itself what must be read. No master would log such a
// thing, so the samples are only decoded. The one named v1 was written by the code of release 0.1.0.
//
//	sample = backupHeader snapshotHeader namespace.Entry entry
//
// The first three are frames of package wire, and the entry is as in the log.
type fieldSample struct {
	Backup   backupHeader    `codec:"backup"`
	Snapshot snapshotHeader  `codec:"snapshot"`
	File     namespace.Entry `codec:"file"`
	Entry    entry           `codec:"entry"`
}

// eachField visits the fields that [storedFields] lists. With fill it first gives each pointer, slice and map an element.
func eachField(v reflect.Value, path string, fill bool, visit func(path string, field reflect.Value)) {
	switch kind := v.Kind(); {
	case kind == reflect.Pointer:
		if fill {
			v.Set(reflect.New(v.Type().Elem()))
		}
		if !v.IsNil() {
			eachField(v.Elem(), path, fill, visit)
		}
	case kind == reflect.Slice:
		if fill {
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		}
		for i := range v.Len() {
			eachField(v.Index(i), path, fill, visit)
		}
	case kind == reflect.Map:
		key, element := sampleValue(path+" key", v.Type().Key()), reflect.New(v.Type().Elem()).Elem()
		if fill {
			eachField(element, path, fill, visit)
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, element)
		} else if element = v.MapIndex(key); element.IsValid() {
			eachField(element, path, fill, visit)
		}
	case kind != reflect.Struct || v.Type().PkgPath() == "time":
		visit(strings.TrimPrefix(path, ".")+" "+kind.String(), v)
	default:
		for field, value := range v.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get("codec"), ","); field.Anonymous {
				eachField(value, path, fill, visit)
			} else if field.IsExported() {
				eachField(value, path+"."+name, fill, visit)
			}
		}
	}
}

// sampleValue is never zero. It must not change, as the samples hold its results.
func sampleValue(path string, of reflect.Type) reflect.Value {
	sum := crc32.ChecksumIEEE([]byte(path))
	var value any = sum>>1 | 1
	switch of.Kind() {
	case reflect.Bool:
		value = true
	case reflect.String:
		value = fmt.Sprintf("%x", sum)
	case reflect.Struct:
		value = time.Unix(int64(sum), 1).UTC()
	default:
	}
	return reflect.ValueOf(value).Convert(of)
}

func writeFieldSample(name string) error {
	var s fieldSample
	eachField(reflect.ValueOf(&s).Elem(), "", true, func(path string, field reflect.Value) { field.Set(sampleValue(path, field.Type())) })
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	framesErr := errors.Join(wire.Send(file, s.Backup), wire.Send(file, s.Snapshot), wire.Send(file, s.File))
	_, err = file.Write(s.Entry.encode())
	return errors.Join(framesErr, err, file.Close())
}

// readFieldSample checks the values in a sample, and returns the fields that have one.
func readFieldSample(t *testing.T, name string) map[string]bool {
	t.Helper()
	data, err := os.ReadFile(name)
	var s fieldSample
	var errs [4]error
	in := bytes.NewBuffer(data)
	s.Backup, errs[0] = wire.Receive[backupHeader](in)
	s.Snapshot, errs[1] = wire.Receive[snapshotHeader](in)
	s.File, errs[2] = wire.Receive[namespace.Entry](in)
	s.Entry, errs[3] = decodeEntry(in.Bytes())
	if err = errors.Join(err, errors.Join(errs[:]...)); err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	found := map[string]bool{}
	eachField(reflect.ValueOf(s), "", false, func(path string, field reflect.Value) {
		if field.IsZero() {
			return
		}
		if want := sampleValue(path, field.Type()); !reflect.DeepEqual(field.Interface(), want.Interface()) {
			t.Errorf("%s: %s is read as %v, and was written as %v", name, path, field, want)
		}
		found[path] = true
	})
	return found
}

func TestEveryStoredFieldIsReadFromASample(t *testing.T) {
	const folder = "testdata/every-field"
	if *newFieldSample != "" {
		if err := writeFieldSample(filepath.Join(folder, *newFieldSample)); err != nil {
			t.Fatal(err)
		}
	}
	// A field that is no longer read lowers its sample's count.
	written := map[string]int{"v1": 216, "v2": 368}
	names, _ := filepath.Glob(folder + "/*")
	sampled := map[string]bool{}
	for _, name := range names {
		found := readFieldSample(t, name)
		if want := written[filepath.Base(name)]; len(found) != want {
			t.Errorf("%d fields are read from %s, and %d were written", len(found), name, want)
		}
		maps.Copy(sampled, found)
	}
	if len(names) != len(written) {
		t.Errorf("the samples are %v, and should be those of %v", names, written)
	}
	for _, field := range storedFields(t, reflect.TypeFor[fieldSample](), "") {
		if field = strings.TrimPrefix(field, "."); !sampled[field] {
			t.Errorf("%s is in no sample: add one with -new-field-sample NAME, and its count above", field)
		}
	}
}
