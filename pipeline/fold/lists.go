package fold

import "slices"

// groupBy returns the items of each key, in the order in which the keys first come.
func groupBy[T any, K comparable](items []T, keyOf func(T) K) [][]T {
	groups, index := make([][]T, 0, len(items)), make(map[K]int, len(items))
	for i, item := range items {
		key := keyOf(item)
		if group, found := index[key]; found {
			groups[group] = append(groups[group], item)
		} else {
			// Most groups have one item, and borrow its place until they grow.
			index[key], groups = len(groups), append(groups, items[i:i+1:i+1])
		}
	}
	return groups
}

// distinct joins lists, and keeps the first of equal items. The result may be one of the lists.
func distinct[T comparable](lists ...[]T) []T {
	var all []T
	for _, list := range lists {
		if len(all) == 0 {
			all = slices.Clip(list)
		} else {
			all = append(all, list...)
		}
	}
	const short = 16
	repeats := len(all) > short
	for i := 1; i < len(all) && !repeats; i++ {
		repeats = slices.Contains(all[:i], all[i])
	}
	if !repeats {
		return all
	}
	seen := make(map[T]bool, len(all))
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool {
		defer func() { seen[item] = true }()
		return seen[item]
	})
}

// compareBools puts false first.
func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
