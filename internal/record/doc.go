// Package record is what the measuring and the reporting side share: the table
// of benchmark families, their names and units, and the "# ridgeline" lines.
//
// A case is one benchmark of the suite, such as "Memory/level=L1/policy=single/mode=read".
// Its [Name] is a [Family] and a value for each of that family's segments. All
// else that a reader must know of a family is in its [Row], so that no other
// package needs to tell families apart.
package record
