// Package wording sums whole results up in English: a profile, a comparison, a trend, a model. Package published fills its
// text from here too, so it links no plotter.
package wording
