//go:build !linux && !darwin

package engine

import "os"

func claimLife(string) (*os.File, error) { return nil, errUnsupported }

func spawn(string, string, *os.File) (<-chan error, error) { return nil, errUnsupported }

func checkSpace(string) error { return nil }
