package store

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"mrw/wire"
)

// Find returns what is at a path or, if nothing is, what matches it as a pattern
// with *, ?, [a-z], {a,b} and **. So no name needs escaping. Finding nothing is an error.
func Find(ctx context.Context, s Store, path wire.Path) ([]Entry, error) {
	return newSearch(s).find(ctx, path)
}

func (s search) find(ctx context.Context, path wire.Path) ([]Entry, error) {
	entry, err := s.store.Stat(ctx, path)
	if !errors.Is(err, fs.ErrNotExist) {
		return []Entry{entry}, err
	}
	if !strings.ContainsAny(path.Name(), "*?[{") {
		return nil, wire.Errorf(wire.ErrNotFound, "%s does not exist", path)
	}
	// The pattern starts below the deepest folder that exists, whatever its name.
	for base := path; errors.Is(err, fs.ErrNotExist) && base != base.Dir(); {
		base = base.Dir()
		entry, err = s.store.Stat(ctx, base)
	}
	if err != nil {
		return nil, err
	}
	matches, err := s.match(ctx, entry, Within(entry.Path, path))
	if err == nil && len(matches) == 0 {
		err = wire.Errorf(wire.ErrNotFound, "nothing matches %s", path)
	}
	return matches, err
}

// A remainder is the elements of a pattern that the names below some folder have yet to match.
type remainder []string

const anyDepth = "**"

// match opens only the folders in which something could match. It looks no further into
// a folder that matches, so nothing is found twice. As in a shell, a name that starts
// with a dot matches only if the pattern has such a name.
func (s search) match(ctx context.Context, base Entry, pattern string) (matches []Entry, err error) {
	alternatives, err := ExpandBraces(pattern, "/", anyDepth)
	if err != nil || base.Kind != Folder {
		return nil, err
	}
	top := patternSelector{base: base.Path, pattern: pattern, wantsDots: strings.HasPrefix(pattern, ".") || strings.Contains(pattern, "/.")}
	for _, alternative := range alternatives {
		top.remainders = append(top.remainders, strings.Split(alternative, "/"))
	}
	trees, err := s.inside(ctx, base, nil, top)
	for _, tree := range trees {
		tree.each(func(entry Entry) { matches = append(matches, entry) })
	}
	return matches, err
}

// patternSelector keeps the entries of one folder that match.
type patternSelector struct {
	base       wire.Path
	pattern    string // of the names below base
	wantsDots  bool
	remainders []remainder // in this folder
}

func (s patternSelector) choose(entry Entry) (keep bool, inside selector, _ error) {
	if !s.wantsDots && strings.HasPrefix(entry.Path.Base(), ".") {
		return false, nil, nil
	}
	if matched, _ := doublestar.Match(s.pattern, Within(s.base, entry.Path)); matched { // a malformed pattern matches nothing
		return true, nil, nil
	}
	if s.remainders = advance(s.remainders, entry.Path.Base()); len(s.remainders) > 0 && entry.Kind == Folder {
		return false, s, nil
	}
	return false, nil, nil
}

// names avoids listing a folder in which the pattern has no wildcards.
func (s patternSelector) names() (names []string, known bool) {
	for _, rest := range s.remainders {
		if strings.ContainsAny(rest[0], `*?[]{}\`) {
			return nil, false
		} else if rest[0] != "" && rest[0] != "." && rest[0] != ".." { // which braces can hide
			names = append(names, rest[0])
		}
	}
	slices.Sort(names)
	return slices.Compact(names), true
}

// advance returns what is left of the remainders after one name.
func advance(remainders []remainder, name string) (left []remainder) {
	keep := func(rest remainder) {
		if len(rest) > 0 && !slices.ContainsFunc(left, func(other remainder) bool { return slices.Equal(other, rest) }) {
			left = append(left, rest)
		}
	}
	for _, rest := range remainders {
		for ; len(rest) > 0 && rest[0] == anyDepth; rest = rest[1:] {
			keep(rest)
		}
		if len(rest) == 0 {
			continue
		}
		if fits, _ := doublestar.Match(rest[0], name); fits {
			keep(rest[1:])
		}
	}
	return left
}

// maxAlternatives stops a run of braces, each of which multiplies the patterns, from filling the memory.
const maxAlternatives = 10_000

// ExpandBraces returns the patterns that a pattern stands for, in order, such that
// no pair of braces in them holds any of the substrings.
func ExpandBraces(pattern string, substrings ...string) (expanded []string, err error) {
	for stack := []string{pattern}; len(stack) > 0; {
		next := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		cuts := firstBraces(next, substrings)
		if cuts == nil {
			expanded = append(expanded, next)
		}
		for i := len(cuts) - 1; i > 0; i-- {
			stack = append(stack, next[:cuts[0]]+next[cuts[i-1]+1:cuts[i]]+next[cuts[len(cuts)-1]+1:])
		}
		if len(expanded)+len(stack) > maxAlternatives {
			return nil, wire.Errorf(wire.ErrInvalid, "the braces in %s stand for more than %d patterns", pattern, maxAlternatives)
		}
	}
	return expanded, nil
}

// firstBraces finds the first outermost braces that hold one of the substrings. It returns the offsets of the two, and of their commas between.
func firstBraces(pattern string, substrings []string) (cuts []int) {
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\':
			i++
		case c == '[' && depth == 0:
			i += max(strings.IndexByte(pattern[i:], ']'), 0)
		case c == '{':
			if depth++; depth == 1 {
				cuts = []int{i}
			}
		case c == ',' && depth == 1:
			cuts = append(cuts, i)
		case c == '}' && depth > 0:
			if depth--; depth == 0 && slices.ContainsFunc(substrings, func(text string) bool { return strings.Contains(pattern[cuts[0]:i], text) }) {
				return append(cuts, i)
			}
		}
	}
	return nil
}
