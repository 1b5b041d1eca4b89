package tables

import (
	"errors"
	"slices"

	"mrw/jobs"
)

// asksForTypes reports whether an option is given that only typed rows can serve. Without one, CSV and TSV are passed on as text.
func asksForTypes(input jobs.TableInput, output jobs.TableOutput) bool {
	return input.From != "" || input.ColumnTypes != nil || output.To != "" || output.PartitionBy != nil
}

func hasTypes(files jobs.TableFiles) bool {
	return files.HasFolders || slices.ContainsFunc(files.Formats, func(format jobs.TableFormat) bool { return !format.IsDelimited() })
}

// checkFlags refuses options that would do nothing.
func checkFlags(flags jobs.TableFlags, isTable, isTyped bool) error {
	switch {
	case isTable && flags.HeaderLine != nil && *flags.HeaderLine == 0:
		return errors.New("--column needs a header, so --header-line is at least 1")
	case isTable:
		_, err := flags.Dialect(jobs.Dialect{})
		return err
	case isTyped:
		return errors.New("--from, --to, --partition-by and --column-type are for tables, which --column selects")
	case flags != jobs.TableFlags{Separator: flags.Separator, Encoding: flags.Encoding}:
		return errors.New("--header-line, --escape, --decimal and --null are for CSV, which --column selects")
	}
	return nil
}
