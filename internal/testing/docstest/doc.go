// Package docstest holds the tests that keep README.md and docs/ true: their links, their command
// lines, their Go code, the output that the tutorial shows, and the import rules of the architecture.
//
// A code block's language says how it is tested:
//
//	console  a session: each line after "$ " is run, and must print the lines below it
//	go       a quotation from examples/, a whole program, or a main function that uses package mpi
//	others   each line that runs collect or erprint is tried on its own, as is such a span of code in text
package docstest
