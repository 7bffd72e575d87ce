//go:build !linux

package runner

import "errors"

// opens is never used here, since no build can be traced.
type opens struct{}

func watchOpens([]string) (*opens, error) { return nil, errors.ErrUnsupported }

func (*opens) take() ([]string, error) { return nil, errors.ErrUnsupported }

func (*opens) close() {}
