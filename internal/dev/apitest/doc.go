// Package apitest tests the root package from outside. The root package's own
// tests would run before every `go test -bench`.
package apitest
