package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ridgeline-go/ridgeline/internal/phrase"
	"github.com/ridgeline-go/ridgeline/internal/record"
)

// judgeRules surveys the first version of each rule's pair, and holds the remedy to what the second gains.
func judgeRules(ctx context.Context, cases string) error {
	const worthwhile = 1.03
	workloads, gains, err := surveyPairs(ctx, "Rules", cases)
	if err != nil {
		return err
	}
	fmt.Println("| rule | first remedy | stated gain | measured gain | |\n|---|---|--:|--:|---|")
	var first, gaining, stated, inRange int
	for _, w := range workloads {
		rule := corpusName.FindStringSubmatch(w.Name)[2]
		remedy, measured, faults := append(slices.Clone(w.Remedies), record.Remedy{})[0], gains[rule], ""
		count := func(n *int, isWell bool, fault string) {
			if isWell {
				*n++
			} else {
				faults += fault + " "
			}
		}
		count(&first, remedy.Rule == rule, "rule")
		count(&gaining, measured >= worthwhile, "no gain")
		if remedy.Likely > 0 {
			stated++
			count(&inRange, remedy.Low <= measured && measured <= remedy.High, "range")
		}
		fmt.Printf("| %s | %s | %s | %.2f | %s|\n", rule, remedy.Rule, phrase.Gain(remedy.Gain), measured, faults)
	}
	fmt.Printf("\nOf %d rules, %d come first for their pair, and following %d gains 3%% or more. Of %d stated ranges, %d hold the gain.\n\n",
		len(workloads), first, gaining, stated, inRange)
	return nil
}
