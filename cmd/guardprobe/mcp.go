package main

import (
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/guardprobe/guardprobe/cmd/guardprobe/internal/tools"
)

func (a *app) mcp() *cobra.Command {
	return &cobra.Command{
		Use:   "mcp",
		Short: "Serve try, audit, fix, review, explain and list to a coding agent",
		Long: `Serve try, audit, fix, review, explain and list to a coding agent, over the Model Context Protocol
on standard input and output. No tool approves a finding, adds a waiver or writes to the checkout.`,
		Example: "  guardprobe mcp -C path/to/repository --sandbox",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			streams := &mcp.IOTransport{Reader: io.NopCloser(cmd.InOrStdin()), Writer: keptOpen{a.stdout}}
			return tools.NewServer(a.Options).Run(cmd.Context(), streams)
		},
	}
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
