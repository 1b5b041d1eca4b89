package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/urfave/cli/v2"

	"mrw/internal/scaffold"
	"mrw/wire"
)

// ownSource is nil in a user's program.
var ownSource fs.FS

// MainWithSource is [Main] for the mrw program itself, which carries its own source for `mrw new`.
func MainWithSource(source fs.FS) {
	ownSource = source
	Main()
}

func newCommand() *cli.Command {
	var sourceOnly bool
	return &cli.Command{
		Name: "new", Usage: "write a Go module with a job of your own and its test", ArgsUsage: "DIR",
		Flags: []cli.Flag{&cli.BoolFlag{
			Name: "source-only", Usage: "write only DIR/" + scaffold.SourceFolder + ", for a module that you have already",
			Destination: &sourceOnly, DisableDefaultText: true,
		}},
		Action: withOperands(func(c *cli.Context) error {
			dir := c.Args().First()
			switch {
			case dir == "":
				return usagef("new needs DIR")
			case ownSource == nil:
				return errors.New("this program does not carry mrw's source: run `mrw new` with mrw itself")
			case sourceOnly:
				return newSource(dir)
			}
			return newModule(dir)
		}),
	}
}

func newModule(dir string) error {
	if err := scaffold.WriteModule(dir, ownSource); err != nil {
		return err
	}
	fmt.Printf("wrote a job in main.go, its test, and the source of mrw %s in %s\n", wire.Version, scaffold.SourceFolder)
	printNextCommands(dir, "go test", "CGO_ENABLED=0 go build", "./"+scaffold.Module+" run longwords main.go -")
	return nil
}

func newSource(dir string) error {
	if err := scaffold.WriteSource(dir, ownSource); err != nil {
		return err
	}
	fmt.Printf("wrote the source of mrw %s in %s\n", wire.Version, scaffold.SourceFolder)
	printNextCommands(dir, "go mod edit -require mrw@v0.0.0 -replace mrw=./"+scaffold.SourceFolder, "go mod tidy")
	return nil
}

func printNextCommands(dir string, commands ...string) {
	fmt.Print("\nNext:\n")
	if strings.IndexAny(dir, "-+#") == 0 { // which the shell would read as an option or a comment
		dir = "./" + dir
	}
	if dir != "." {
		fmt.Println("    cd", printableLine(shellquote.Join(dir)))
	}
	for _, command := range commands {
		fmt.Println("   ", command)
	}
}
