// Package command holds one package for each command, which says what to try, and session, which they all share.
// Its own tests put every command to the same simulations.
package command
