package wire

import (
	"errors"
	"fmt"
	"io/fs"
)

// Code is a kind of error that keeps its identity across the network.
type Code string

// The codes. Test for them with [errors.Is].
const (
	ErrWrongToken   Code = "wrong token"
	ErrStranger     Code = "not an mrw node"
	ErrVersion      Code = "another protocol version"
	ErrOtherCluster Code = "another cluster"
	ErrInvalid      Code = "invalid request" // trying again cannot help
	ErrChanged      Code = "changed file"    // it is not the version that was listed
	ErrNotFound     Code = "not found"
	ErrExists       Code = "already exists"
	ErrCorrupt      Code = "corrupt data"
	ErrMissing      Code = "missing block"
	ErrAway         Code = "workers away" // for less than the repair delay, so they may yet return
	ErrFull         Code = "no space"
	ErrStale        Code = "stale attempt"
	ErrMasterAway   Code = "the master is away"
	ErrNoLeader     Code = "no leader"
	ErrNoCluster    Code = "no cluster yet" // a new master is waiting for its peers
	ErrUnavailable  Code = "unavailable"    // trying again may help
)

func (c Code) Error() string { return string(c) }

// Is lets the codes for files match their counterparts in [io/fs], and a narrow code a wide one.
func (c Code) Is(target error) bool {
	wider := widerErrors[c]
	return wider != nil && errors.Is(wider, target)
}

var widerErrors = map[Code]error{
	ErrNoLeader: ErrMasterAway, ErrMasterAway: ErrUnavailable, ErrAway: ErrUnavailable, ErrNoCluster: ErrUnavailable,
	ErrChanged: ErrInvalid, ErrNotFound: fs.ErrNotExist, ErrExists: fs.ErrExist,
}

// Error is an error in the form in which it travels.
type Error struct {
	Code    Code
	Message string
}

func (e *Error) Error() string { return e.Message }

func (e *Error) Unwrap() error { return e.Code }

// Err returns e as an error that is nil if e is.
func (e *Error) Err() error {
	if e == nil {
		return nil
	}
	return e
}

// Errorf returns an error that matches code and prints only the message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Sprintf(format, args...)}
}

// Portable prepares err, which may be nil, for sending.
func Portable(err error) *Error {
	if err == nil {
		return nil
	}
	code, _ := errors.AsType[Code](err)
	if code == "" && errors.Is(err, fs.ErrNotExist) {
		code = ErrNotFound
	}
	return &Error{code, err.Error()}
}

// IsRefusal reports whether err is a peer's final no, rather than a failure to
// reach it.
func IsRefusal(err error) bool {
	code, _ := errors.AsType[Code](err)
	switch code {
	case ErrWrongToken, ErrStranger, ErrVersion, ErrOtherCluster, ErrInvalid:
		return true
	default:
		return false
	}
}
