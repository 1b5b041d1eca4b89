package store

import (
	"context"
	"fmt"
	"os"

	"mrw/internal/wait"
	"mrw/wire"
)

// joinStep is how much the kernel copies between two reports of progress. It is a multiple
// of every file system's block, because only whole blocks can be shared.
const joinStep = 8 << 20

// appendAll copies the sources without reading their bytes into this process.
func (w diskWriter) appendAll(ctx context.Context, sources []wire.Part) error {
	for _, source := range sources {
		if err := w.append(ctx, source); err != nil {
			return err
		}
	}
	return nil
}

func (w diskWriter) append(ctx context.Context, source wire.Part) error {
	file, err := os.Open(source.Path.Name())
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	} else if err := checkPartSize(source, info.Size()); err != nil {
		return err
	}
	for left := source.Size; left > 0; left -= joinStep {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err := w.CopyFrom(file, min(left, joinStep)); err != nil {
			return fmt.Errorf("copying %s: %w", source.Path, err)
		}
		wait.Advance(ctx)
	}
	return nil
}
