package s3dir_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
	_ "github.com/lockstep-sfn/lockstep/internal/task/s3dir/zstd"
)

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return file.String()
}

func zstandard(t *testing.T, text string) string {
	t.Helper()
	w, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return string(w.EncodeAll([]byte(text), nil))
}

func TestManifestsAndCompression(t *testing.T) {
	const (
		lines     = `"InputType":"JSONL"`
		athena    = `"ManifestType":"ATHENA_DATA",` + lines
		inventory = `{"destinationBucket":"arn:aws:s3:::data","fileFormat":"CSV","fileSchema":"Bucket, Key, Size","files":[{"key":"a.csv.gz"},{"key":"b.csv"}]}`
		listed    = `[{"Bucket":"src","Key":"x","Size":"1"},{"Bucket":"src","Key":"y","Size":"2"}]`
		failed    = "States.ItemReaderFailed: "
	)
	long := zstandard(t, strings.Repeat("12345\n", 9))
	dir := store(t, map[string]string{
		"b/rows.zstd": zstandard(t, "\ufeff1\n2"), "b/rows.zst": zstandard(t, "3"), "b/cut.zst": long[:len(long)-6], "b/plain.zst": "12345678", "b/empty.gz": "",
		"b/wide.zst": "\x28\xb5\x2f\xfd\x00\x89\x01\x00\x00", "b/widest.zst": "\x28\xb5\x2f\xfd\x00\x88\x01\x00\x00",
		"b/whole.zst":  "\x28\xb5\x2f\xfd\xa0\x01\x00\x00\x08\x01\x00\x00",
		"b/unload.csv": "\ufeffs3://b/rows.zstd\r\n\r\ns3://data/4\r\n", "data/4": "4",
		"b/gap.csv": "s3://b/rows.zst\ns3://b/none", "b/up.csv": "s3://../b/rows.zst", "b/text.csv": "rows.zst",
		"b/manifest.json": inventory, "data/a.csv.gz": gzipped(t, `"src","x","1"`), "data/b.csv": `"src","y","2"`,
		"b/orc.json": strings.Replace(inventory, "CSV", "ORC", 1), "b/other.json": "{}",
	})
	for _, c := range []struct{ key, config, want string }{
		{"rows.zstd", lines, "[1,2]"},
		{"rows.zst", lines, "[3]"},
		{"cut.zst", lines, failed + "s3://b/cut.zst: unexpected EOF"},
		{"plain.zst", lines, failed + "s3://b/plain.zst: invalid input"},
		{"wide.zst", lines, "Lockstep.CannotRun: s3://b/wide.zst: its Zstandard window"},
		{"widest.zst", lines, "[]"},
		{"whole.zst", lines, "Lockstep.CannotRun: s3://b/whole.zst: its Zstandard window"},
		{"empty.gz", lines, failed + "s3://b/empty.gz: unexpected EOF"},
		{"unload.csv", athena, "[1,2,4]"},
		{"unload.csv", athena + `,"MaxItems":1`, "[1]"},
		{"gap.csv", athena, failed + "The specified key does not exist."},
		{"up.csv", athena, failed + "s3://b/up.csv: line 1: The specified bucket is not valid"},
		{"text.csv", athena, failed + "s3://b/text.csv: line 1: an Athena manifest lists URIs"},
		{"manifest.json", `"InputType":"MANIFEST"`, listed},
		{"manifest.json", `"ManifestType":"S3_INVENTORY"`, listed},
		{"orc.json", `"InputType":"MANIFEST"`, failed + "s3://b/orc.json: an inventory's fileFormat must be CSV"},
		{"other.json", `"InputType":"MANIFEST"`, failed + "s3://b/other.json: an inventory's manifest needs"},
	} {
		if got := result(runMap(t, dir, reader(c.key, c.config), passItem)); !strings.HasPrefix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.key, got, c.want)
		}
	}
	sources := reader("unload.csv", athena) + `,"ItemSelector":{"s.$":"$$.Map.Item.Source"},"OutputPath":"$[*].s"`
	if got := result(runMap(t, dir, sources, passItem)); got != `["s3://b/rows.zstd","s3://b/rows.zstd","s3://data/4"]` {
		t.Error(got)
	}
}

func TestVersions(t *testing.T) {
	for format, want := range map[string]string{
		"PARQUET": "States.ItemReaderFailed: S3 Version ID selection is not currently supported for PARQUET files",
		"JSON":    "Lockstep.CannotRun: s3://b/k: a folder that stands in for S3 keeps no versions",
	} {
		fields := strings.Replace(reader("k", `"InputType":"`+format+`"`), `"Key"`, `"VersionId":"v1","Key"`, 1)
		if got := result(runMap(t, store(t, map[string]string{"b/k": "[]"}), fields, passItem)); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAListedObjectsDateIsADouble(t *testing.T) {
	dir := store(t, map[string]string{"b/k": "1"})
	if err := os.Chtimes(filepath.Join(dir, "b", "k"), time.Time{}, time.Unix(1790204286, 0)); err != nil {
		t.Fatal(err)
	}
	got := result(runMap(t, dir, `"ItemReader":{"Resource":"arn:aws:states:::s3:listObjectsV2","Parameters":{"Bucket":"b"}}`, passItem))
	if !strings.HasSuffix(got, `"Key":"k","LastModified":1.790204286E9,"Size":1,"StorageClass":"STANDARD"}]`) {
		t.Error(got)
	}
}

func TestARunWithTheSameSeedReplacesEveryResult(t *testing.T) {
	dir := t.TempDir()
	runMap(t, dir, toBucket+`},"MaxConcurrency":1`, failOnTwo)
	runMap(t, dir, toBucket+`}`, passItem)
	if left, _ := filepath.Glob(filepath.Join(dir, "out", "runs", "*", "*")); len(left) != 2 {
		t.Errorf("want only the successes and the manifest, got %v", left)
	}
}
