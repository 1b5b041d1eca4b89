package closure

import (
	"fmt"
	"io"
	"math"
	"math/bits"
	"os"
	"path"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"mrw/jobs/internal/typeinfo"
)

// A package-level variable has no type at run time, so a change to one cannot be seen. What can be seen is whether
// any code that a function may run has the address of one.

// UsesGlobals returns an error if the functions may use a package-level variable of the program, or call
// another module, which may have its own. It follows their calls. The program's methods count as called, since
// any of them may be through an interface.
func (s *State) UsesGlobals() error {
	queue := slices.Clone(s.entries)
	for _, fn := range allFunctions() {
		if fn.origin == typeinfo.Own && fn.isMethod {
			queue = append(queue, fn.entry)
		}
	}
	seen := map[uintptr]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		fn := functionAt(queue[0])
		if fn == nil || seen[fn.entry] || fn.origin == typeinfo.Standard {
			continue
		}
		seen[fn.entry] = true
		if fn.origin == typeinfo.Dependency {
			return fmt.Errorf("the job calls %s, whose module may keep state", fn.name())
		}
		for at, target := range fn.addresses() {
			switch {
			case target == 0:
				return fmt.Errorf("mrw cannot read the machine code at %s", placeOf(at))
			case functionAt(target) != nil:
				queue = append(queue, target)
			case target < dataStart():
				queue = append(queue, functionsHeldAt(target)...)
			case !libraryUses(target):
				return fmt.Errorf("the code at %s uses a package-level variable, in which mrw cannot see a change", placeOf(at))
			}
		}
	}
	return nil
}

func placeOf(pc uintptr) string {
	file, line := runtime.FuncForPC(pc).FileLine(pc)
	return fmt.Sprintf("%s:%d", path.Base(file), line)
}

// firstData is among the first of the program's variables, as the linker puts small ones without pointers there.
var firstData byte = 1

// dataStart is before every variable. The constants that come just before those are tables which no function names.
func dataStart() uintptr { return uintptr(unsafe.Pointer(&firstData)) - 32<<10 }

// functionsHeldAt returns the functions that a constant is, or that its first words point to, as those of a table do.
// It may find the neighbours' too.
func functionsHeldAt(constant uintptr) (entries []uintptr) {
	const wordSize, words = unsafe.Sizeof(constant), 64
	text := code()
	load := func(address uintptr) uintptr {
		if address%wordSize != 0 || address < addressOf(text, len(text)) || address >= dataStart() {
			return 0
		}
		return peek(unsafe.Add(unsafe.Pointer(&text[0]), address-addressOf(text, 0)))
	}
	entries = append(entries, load(constant))
	for i := range uintptr(words) {
		entries = append(entries, load(load(constant+i*wordSize)))
	}
	return slices.DeleteFunc(entries, func(entry uintptr) bool {
		fn := functionAt(entry)
		return fn == nil || fn.entry != entry || fn.origin != typeinfo.Own
	})
}

// peek returns zero for an address between two segments.
//
//go:nocheckptr
//go:norace
func peek(address unsafe.Pointer) uintptr {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	return *(*uintptr)(address)
}

// inlinedPackages are those whose variables ordinary code names: by itself, by inlining, or through the compiler.
var inlinedPackages = []string{
	"runtime", "io", "os", "fmt", "errors", "strings", "bytes", "strconv", "internal/strconv", "unicode", "unicode/utf8", "math", "time", "log",
	"net/netip", "encoding/base64", "encoding/binary", "internal/runtime/maps",
}

// useTables names the tables of functions that are always inlined, and so may have no code of their own in a program.
func useTables(r rune, text string) []any {
	return []any{
		unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsNumber(r), unicode.IsUpper(r), unicode.IsLower(r), unicode.IsSpace(r), unicode.IsPunct(r),
		unicode.IsControl(r), unicode.IsSymbol(r), unicode.IsMark(r), unicode.IsTitle(r), utf8.RuneCountInString(text), math.Pow10(int(r)),
		math.Floor(float64(r) / 2), math.FMA(float64(r), 2, 1), bits.OnesCount(uint(r)), time.UTC, time.Local, io.EOF, os.Stdout, os.Stderr,
	}
}

// library is the variables that those packages use, as far as their code has been read.
var library struct {
	sync.Mutex
	uses map[uintptr]bool
	next int // in allFunctions
}

// libraryUses reports whether the standard library names a variable, which then cannot be the program's.
func libraryUses(variable uintptr) bool {
	library.Lock()
	defer library.Unlock()
	if library.uses == nil {
		library.uses = map[uintptr]bool{}
		for _, target := range functionAt(reflect.ValueOf(useTables).Pointer()).addresses() {
			library.uses[target] = true
		}
	}
	for all := allFunctions(); !library.uses[variable] && library.next < len(all); library.next++ {
		if fn := all[library.next]; fn.origin == typeinfo.Standard && slices.Contains(inlinedPackages, packageOf(fn.name())) {
			for _, target := range fn.addresses() {
				library.uses[target] = true
			}
		}
	}
	return library.uses[variable]
}
