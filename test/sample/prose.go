package sample

import (
	"fmt"
	"strings"
)

// The vocabulary has no word that a parser gives a meaning to, so that prose
// cannot disturb the known answers. Common words come first.
var (
	verbs = strings.Fields(`add use update remove move make handle allow check set support return avoid skip rename
		validate log retry clean expose ignore cache split enable disable report keep pass create delete watch list mount
		detach schedule evict drain scale sync parse convert generate register deprecate promote simplify extract document
		limit sort merge wrap restart rotate encode decode compare default reject accept record measure inject mock
		refresh resize throttle batch index prune reuse guard unify migrate bind release acquire probe flush requeue`)
	nouns = strings.Fields(`pod node test volume controller error client service flag config container resource
		object version namespace request cluster field status event metric image server label secret cache plugin handler
		endpoint queue policy timeout scheduler runtime proxy token certificate deployment job quota selector informer
		manifest annotation claim driver address port route rule backend condition replica daemon webhook schema
		validation conversion storage snapshot checkpoint sandbox cgroup device mount path socket lease lock leader
		taint toleration affinity priority zone region instance disk subnet firewall balancer ingress account role binding
		audit discovery watcher reflector index shard worker loop interval deadline backoff threshold budget revision
		history rollout patch owner finalizer collector allocator estimator provider credential header response payload
		fixture suite script target package interface helper option parameter argument environment template printer`)
	adjectives = strings.Fields(`new old default empty existing missing unused stale invalid local internal external
		shared optional pending failed duplicate flaky legacy current initial generic custom static dynamic remote
		unready orphaned terminating nested partial concurrent expired mirrored privileged ephemeral persistent regional
		alpha beta stable verbose redundant unbounded readonly secondary aggregated desired observed`)
	links = strings.Fields(`in for when to with from on before after without during unless across inside instead-of
		because-of while until under between`)
	openers = []string{"This will", "We", "We should", "It is safer to", "The idea is to", "Callers can now", "There is no need to",
		"I had to", "A follow-up will", "Previously we would", "For now we only", "Operators asked us to", "It took too long to",
		"As discussed in the meeting, we", "Otherwise the code has to", "To be consistent, also", "On large clusters we cannot"}
	components = strings.Fields("agent apiserver scheduler ctl proxy controller e2e bootstrap client storage build docs")
	kinds      = strings.Fields("bug cleanup feature flake documentation api-change failing-test")
)

func capital(word string) string { return strings.ToUpper(word[:1]) + word[1:] }

func (d dice) identifier() string {
	return anyOf(d, verbs) + capital(anyOf(d, nouns)) + capital(anyOf(d, nouns))
}

func (d dice) thing() string {
	switch roll := d.IntN(20); {
	case roll < 7:
		return "the " + favored(d, nouns)
	case roll < 12:
		return favored(d, adjectives) + " " + favored(d, nouns) + "s"
	case roll < 16:
		return "the " + anyOf(d, nouns) + " " + favored(d, nouns)
	case roll < 18:
		return "`" + d.identifier() + "`"
	case roll < 19:
		return "--" + anyOf(d, nouns) + "-" + anyOf(d, nouns)
	default:
		return fmt.Sprintf("%d %ss", d.between(2, 5000), anyOf(d, nouns))
	}
}

func (d dice) clause() string {
	clause := favored(d, verbs) + " " + d.thing()
	if d.chance(70) {
		clause += " " + strings.ReplaceAll(favored(d, links), "-", " ") + " " + d.thing()
	}
	return clause
}

func (d dice) title() string {
	if d.chance(25) {
		return favored(d, components) + ": " + d.clause()
	}
	return capital(d.clause())
}

func (d dice) paragraph() string {
	sentences := make([]string, 1+d.skewed(6))
	for i := range sentences {
		sentences[i] = anyOf(d, openers) + " " + d.clause()
		if d.chance(35) {
			sentences[i] += ", and then " + d.clause()
		}
	}
	return strings.Join(sentences, ". ") + "."
}

// description is free text: mostly a paragraph, at times with a list, a link or pasted output.
func (d dice) description() string {
	var text strings.Builder
	text.WriteString(d.paragraph())
	for d.chance(40) {
		text.WriteString("\n\n")
		switch roll := d.IntN(20); {
		case roll < 9:
			text.WriteString(d.paragraph())
		case roll < 13:
			text.WriteString("Changes:")
			for range d.between(2, 6) {
				text.WriteString("\n- " + d.clause())
			}
		case roll < 16:
			fmt.Fprintf(&text, "Seen in https://ci.example.com/builds/%s-%s/%d/%s", anyOf(d, components), anyOf(d, nouns), d.IntN(90000), d.sha()[:12])
		case roll < 17:
			text.WriteString("Latency of " + d.thing() + fmt.Sprintf(": %d µs → %d µs ✓", d.between(500, 9000), d.between(20, 499)))
		default:
			text.WriteString("```\n")
			for range 1 + min(int(d.around(4)), 400) {
				fmt.Fprintf(&text, "E%04d %02d:%02d:%02d.%06d %s.go:%d] could not %s: uid %s\n", d.between(101, 1228),
					d.IntN(24), d.IntN(60), d.IntN(60), d.IntN(1e6), anyOf(d, nouns), d.IntN(2000), d.clause(), d.sha()[:16])
			}
			text.WriteString("```")
		}
	}
	return text.String()
}
