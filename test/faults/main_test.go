//go:build unix

// Package faults breaks real workers, a real broker and a real ClickHouse in
// every way that it can name, and then requires the tables of a clean run.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"strconv"
	"testing"
)

var (
	all  = flag.Bool("all", false, "run every case, not a seeded subset")
	seed = flag.Uint64("seed", commitSeed(), "seed of the subset, the input and the soak; by default, the first 8 digits of the commit id")
)

// commitSeed gives each commit its own share of the cases, and the same share each time.
// Outside a git repository it is 0.
func commitSeed() uint64 {
	id, _ := exec.Command("git", "rev-parse", "HEAD").Output()
	digits, _ := strconv.ParseUint(string(id[:min(8, len(id))]), 16, 64)
	return digits
}

func TestMain(m *testing.M) {
	flag.Parse()
	fmt.Printf("To repeat this run, pass -seed %#x\n", *seed)
	m.Run()
}

// scenario is one way to go wrong. Unless it says otherwise, the world must then
// settle into the tables of a clean run.
type scenario struct {
	name string
	run  func(*world)
}

// groups returns the scenarios. A quick run takes one from each group.
func groups() [][]scenario {
	return [][]scenario{
		{{"two workers of each kind", plainRun}},
		crashes("source", publishing("events"), publishing("cursors")),
		crashes("parse", publishing("records"), committing),
		crashes("sink", inserting, committing),
		append(crashes("sink", folding), scenario{"fold reply lost", cut("sink", folding, after)}, scenario{"reset in mid-fold", cut("sink", folding, midway)}),
		{{"a sink that commits early is caught", earlyCommit}},
		{
			{"insert reply lost", cut("sink", inserting, after)},
			{"reset in mid-insert", cut("sink", inserting, midway)},
			{"event produce reply lost", cut("source", publishing("events"), after)},
			{"record produce reply lost", cut("parse", publishing("records"), after)},
			{"commit reply lost", cut("sink", committing, after)},
		},
		{{"ClickHouse killed", clickHouseKilled}, {"ClickHouse stalled", clickHouseStalled}, {"broker killed", brokerKilled}},
		{{"workers come and go", comingAndGoing}, {"worker paused past its session", pausedWorker}},
		{{"workers before their servers", workersFirst}, {"partitions added", partitionsAdded}},
		{{"wrong ClickHouse password", wrongPassword}, {"wrong Kafka password", wrongKafkaPassword}, {"table dropped", tableDropped}},
		{{"dead letter refused by Kafka", deadLetterRefusedByKafka}, {"dead letter refused by ClickHouse", deadLetterRefusedByClickHouse}, {"small topics", smallTopics}},
		{{"offsets rewound", rewound}, {"database wiped", wiped}, {"database replaced under a sink", replaced}},
		{{"retention passes parse", retentionPassesParse}, {"retention cuts a replay", retentionCutsReplay}},
		{{"mistyped prefix", mistypedPrefix}, {"events topic made again", eventsMadeAgain}, {"events topic made again under workers", eventsMadeAgainUnderWorkers}},
		{{"forget and replay", forgetAndReplay}, {"database restored", restored}, {"database restored under a sink", restoredUnderASink}},
		{{"damaged records", damagedRecords}, {"an older clone and a future sweep", futureSweep}},
		{{"one event and then silence", silence}},
		{{"SIGTERM during an outage", stopDuringOutage}},
		{{"SIGTERM while starting", stopWhileStarting}},
	}
}

func TestFaults(t *testing.T) {
	shared := newCluster(t)
	input := newInput(t)
	clean := cleanRun(t, input)
	random := rand.New(rand.NewPCG(*seed, 0))
	chosen := []scenario{}
	for _, group := range groups() {
		if !*all {
			group = []scenario{group[random.IntN(len(group))]}
		}
		chosen = append(chosen, group...)
	}
	if *all {
		// These are slow, or need what not every machine has: user namespaces, and kcat.
		chosen = append(chosen, scenario{"full disk", fullDisk}, scenario{"kcat", kcatFromTheManual}, scenario{"tiny batches on many partitions", tinyBatches})
	}
	for _, scenario := range chosen {
		t.Run(scenario.name, func(t *testing.T) { scenario.run(newWorld(t, shared, input, clean)) })
	}
}
