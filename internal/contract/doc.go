// Package contract has only tests. They hold the public packages to the
// promises that all of them share: about memory, bad calls, and behaviour in a server.
//
// Each promise is written once, and runs on the list of all public calls in
// calls_test.go. Two tests are slow or large, and need a flag:
//
//	go test ./internal/contract -run Huge -huge
//	go test ./internal/contract -run Profile -v -profile-for 30s
package contract
