# jq workload: filters and scales each series, retaining all results until the final sum.
map({high: [.[] | select(. >= 30)], scaled: [.[] * 2]})
| map((.high | length) + (.scaled | length))
| add
