package local

// This file decides where the calls to services other than Lambda go.

import (
	"fmt"
	"os"

	"github.com/lockstep-sfn/lockstep/internal/engine"
	"github.com/lockstep-sfn/lockstep/internal/task"
	"github.com/lockstep-sfn/lockstep/internal/task/s3dir"
)

// ServiceOptions says what stands in for AWS's services.
type ServiceOptions struct {
	Endpoints task.Endpoints
	// S3Dir is a folder that stands in for S3 in Distributed Maps, ahead of S3's endpoint.
	S3Dir     string
	Resources ResourceOptions
}

// openStorage returns what Distributed Maps read and write, or nil.
func openStorage(options ServiceOptions) (engine.Storage, error) {
	if options.S3Dir != "" {
		if info, err := os.Stat(options.S3Dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s is not a folder, so it cannot stand in for S3", options.S3Dir)
		}
		return s3dir.Folder(options.S3Dir), nil
	}
	if url := options.Endpoints.URL("s3"); url != "" {
		return s3dir.Endpoint(url), nil
	}
	return nil, nil
}

// Storage returns what Distributed Maps read and write, or nil.
func (p *Project) Storage() engine.Storage { return p.storage }

// Storage returns that of the machine's project.
func (m *Machine) Storage() engine.Storage { return m.project.Storage() }
