package deployments

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"seckill/app"
)

// drainLimit is how long a process may take to exit, after its drain delay.
const drainLimit = 10 * time.Second

func TestFilesNameOnlyRealSettings(t *testing.T) {
	var settings []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[app.Config]()) {
		settings = append(settings, field.Tag.Get("env"))
	}
	err := fs.WalkDir(os.DirFS("."), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if strings.HasSuffix(path, ".yaml") || entry.Name() == "Dockerfile" {
			assert.Subset(t, settings, captures(`(SECKILL_\w+)`, read(t, path)), path)
		}
		return nil
	})
	require.NoError(t, err)
}

// secretName matches the names of environment variables that hold a secret.
var secretName = regexp.MustCompile(`PASS|KEY|SECRET|AUTH|REDIS_URL|AMQP_URL|DSN`)

func TestComposeHasNoDefaultSecretAndOpensNothingToTheNetwork(t *testing.T) {
	compose := decode[struct {
		Services map[string]struct {
			Environment    map[string]string
			Ports, Volumes []string
		}
	}](t, "compose.yaml")
	require.NotEmpty(t, compose.Services)
	for _, service := range compose.Services {
		for name, value := range service.Environment {
			if secretName.MatchString(name) {
				assert.Regexp(t, `\$\{\w+:\?\}`, value, name)
			}
		}
		for _, port := range service.Ports {
			assert.Regexp(t, `^127\.0\.0\.1:`, port)
		}
		for _, file := range captures(`(?m)^(\./[^:]+)`, strings.Join(service.Volumes, "\n")) {
			assert.FileExists(t, file, "Docker would mount an empty folder in its place")
		}
	}
}

type probe struct {
	HTTPGet struct{ Path, Port string } `yaml:"httpGet"`
}

type podTemplate struct {
	Metadata struct{ Labels, Annotations map[string]string }
	Spec     struct {
		GraceSeconds int `yaml:"terminationGracePeriodSeconds"`
		Containers   []struct {
			Env   []struct{ Name, Value string }
			Ports []struct {
				Name   string
				Number int `yaml:"containerPort"`
			}
			Liveness  probe `yaml:"livenessProbe"`
			Readiness probe `yaml:"readinessProbe"`
		}
	}
}

type manifest struct {
	Kind string
	Spec struct {
		Replicas int
		Selector map[string]any
		Template podTemplate
		Ports    []struct {
			Target string `yaml:"targetPort"`
		}
	}
}

func manifestsByKind(t *testing.T, path string) map[string]manifest {
	t.Helper()
	byKind := map[string]manifest{}
	decoder := yaml.NewDecoder(strings.NewReader(read(t, path)))
	for {
		var m manifest
		err := decoder.Decode(&m)
		if errors.Is(err, io.EOF) {
			return byKind
		}
		require.NoError(t, err)
		byKind[m.Kind] = m
	}
}

func TestEachRoleHasMatchingPortsProbesAndDisruptionBudget(t *testing.T) {
	for _, role := range []app.Role{app.RoleAPI, app.RoleWorker} {
		t.Run(string(role), func(t *testing.T) {
			objects := manifestsByKind(t, "kubernetes/"+string(role)+".yaml")
			deployment := objects["Deployment"].Spec
			pod := deployment.Template
			require.Len(t, pod.Spec.Containers, 1)
			container := pod.Spec.Containers[0]
			env := map[string]string{}
			for _, setting := range container.Env {
				env[setting.Name] = setting.Value
				assert.NotRegexp(t, secretName, setting.Name)
			}
			addresses := map[string]string{}
			for _, port := range container.Ports {
				addresses[port.Name] = fmt.Sprint(":", port.Number)
			}

			assert.EqualValues(t, role, env["SECKILL_ROLE"])
			ops := env["SECKILL_OPS_LISTEN"]
			assert.Equal(t, ops, ":"+pod.Metadata.Annotations["prometheus.io/port"])
			probes := map[string]probe{"/healthz": container.Liveness, "/readyz": container.Readiness}
			for path, p := range probes {
				assert.Equal(t, ops+path, addresses[p.HTTPGet.Port]+p.HTTPGet.Path)
			}
			assert.Greater(t, deployment.Replicas, 1)
			assert.Equal(t, deployment.Selector, objects["PodDisruptionBudget"].Spec.Selector)
			delay, err := time.ParseDuration(cmp.Or(env["SECKILL_DRAIN_DELAY"], "0s"))
			require.NoError(t, err)
			assert.Greater(t, time.Duration(pod.Spec.GraceSeconds)*time.Second, delay+drainLimit)

			if role == app.RoleAPI {
				service := objects["Service"].Spec
				require.Len(t, service.Ports, 1)
				require.Contains(t, addresses, service.Ports[0].Target)
				assert.Equal(t, env["SECKILL_LISTEN"], addresses[service.Ports[0].Target])
				assert.Equal(t, deployment.Selector["matchLabels"], service.Selector)
			}
		})
	}
}
