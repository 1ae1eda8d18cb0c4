package main

import (
	"runtime"
	"slices"
	"strings"
)

// A section is a table of the results. Its name is what -sections takes.
type section struct {
	name, title string
	about       string // Markdown that explains its workloads
	rows        []row
}

// A row is a workload and whom it is compared with.
type row struct {
	name string
	base string // another workload of this library, or "" for the fastest peer
}

// only makes the rows of workloads that are named in full.
func only(names ...string) (rows []row) {
	for _, name := range names {
		rows = append(rows, row{name: name})
	}
	return rows
}

// both makes rows in each precision, of workloads that are named without one.
func both(shapes ...string) (rows []row) {
	for _, shape := range shapes {
		rows = append(rows, versus(shape, "")...)
	}
	return rows
}

// versus compares two workloads of this library in each precision. They are named without one.
func versus(shape, base string) (rows []row) {
	for _, precision := range precisions {
		in := func(shape string) string { return strings.Replace(shape, ":", ":"+precision+":", 1) }
		rows = append(rows, row{in(shape), in(base)})
	}
	return rows
}

// variants compares a workload under each option with the same one without it.
func variants(base string, options ...string) (rows []row) {
	for _, option := range options {
		rows = append(rows, versus(base+":"+option, base)...)
	}
	return rows
}

var sections = []section{
	{"headline", "Headline",
		"One typical shape for each kind of job. `topk` finds ten neighbours, `lookupindex` does so in a ready `Index`, and `allknn` for " +
			"every point of a set, tree and all. `rbfmul` is K·v, and `nystrom` fits k " +
			"landmarks and computes the features of all n points.",
		both("gemm:2048:2048:2048", "sqdist:4000:4000:32", "rbf:4000:4000:3", "rbf:4000:4000:32", "softmax:4096:1000",
			"nearest:100000:256:32", "topk:1000:100000:128", "lookupindex:1:100000:768", "allknn:200000:3",
			"rbfmul:20000:20000:32", "nystrom:20000:1000:32")},
	{"dense", "Products and kernel matrices",
		"`attention` is `SoftmaxMul` with p columns of values. With `alloc`, this library allocates its result, and " +
			"the peers may still write into a ready buffer.",
		both("gemm:64:64:64", "gemm:700:333:517", "gemm:20000:3:100", "sqdist:4000:4000:3", "sqdist:1797:1797:64",
			"rbf:4000:4000:256", "rbf:3000:777:20", "rbf:100:100:16", "rbf:1:10000:64", "laplacian:4000:4000:32",
			"polynomial:4000:4000:32", "sigmoid:4000:4000:32", "rbf:4000:4000:32:alloc", "rbf:100:100:16:alloc",
			"rbfmul:20000:20000:3", "rbfmul:5000:3001:10", "attention:4096:4096:64")},
	{"rows", "Row functions", "`center` works in place.",
		both("softmax:400000:10", "softmax:30000:77", "softmax:64:50257", "logsumexp:4096:1000",
			"minmask:4096:1000", "minmask:400000:10", "center:4000:4000")},
	{"nearest", "Nearest centres and few queries", "",
		both("nearest:1000000:16:3", "nearest:30000:50:11", "topk:37:30000:96", "topk:1:100000:768")},
	treeSection,
	embeddingSection,
	gradientSection,
	{"vectors", "Vectors, on one core", "The exp of tphakala/simd is good to about five digits, and this library's to 2 ULP.",
		both("dot:8", "dot:100", "dot:1000", "axpy:100", "axpy:1000", "exp:1000", "vcosine:384", "vdist:384", "norm:384")},
	{"gonumx", "gonum with gonumx",
		"Calls of package mat after `gonumx.Use()`. `solve` has n right-hand sides. gonum's factorizations also estimate " +
			"the condition number, and SciPy's do so only in `choleskycond`. Plain gonum sits out the rows that take it many seconds.",
		only("mul:f64:1000", "cholesky:f64:1000", "lu:f64:1000", "solve:f64:1000", "qr:f64:1000", "inverse:f64:1000",
			"eigensym:f64:500", "svd:f64:500", "choleskycond:f64:3000", "eigenvectors:f64:1000", "eigenvectors:f64:2000",
			"thinsvd:f64:1000:1000", "thinsvd:f64:5000:384")},
	{"fallback", "The fallback",
		"The back end in pure Go, against the loop that a Go programmer would write.",
		both("rbf:500:500:32:purego", "nearest:5000:64:32:purego", "softmax:200:1000:purego", "rowmeans:200:1000:purego",
			"dot:1000:purego", "exp:1000:purego", "log:1000:purego", "tanh:1000:purego")},
	{"variants", "Data, storage, workers and kernels",
		"The library against itself. `matern` has ν = 1.3, for which there is no closed form. `rbfmul4` has four columns. " +
			"`rational15` and `rational2` have β = 1.5 and 2. `threesteps` is Gemm, Softmax and Gemm.", variantRows()},
}

func variantRows() []row {
	rows := slices.Concat(
		variants("rbf:4000:4000:256", "gram"),
		variants("rbf:4000:4000:32", "clustered", "far", "underflow", "bycols", "slices", "odd"),
		variants("rbfmul:10000:10000:32", "gram"),
		variants("rbfmul4:10000:10000:32", "gram"),
		variants("cosine:2000:2000:64", "tiny"),
		versus("rational15:2000:2000:16", "rational2:2000:2000:16"),
		versus("periodic:1:50000:16", "rbf:1:50000:16"),
		versus("attention:128:128:32", "threesteps:128:128:32"),
		versus("matern:4000:4000:32", "rbf:4000:4000:32"))
	if runtime.GOMAXPROCS(0) > 1 {
		rows = append(rows, variants("rbf:4000:4000:32", "serial")...)
	}
	return rows
}

// namedRow is the row for a workload from the command line. The peers are not
// asked about Gram matrices or hard data, on which they lose too many digits to agree.
func namedRow(w workload) row {
	for i, option := range w.options {
		if slices.Contains(dataOptions, option) || slices.Contains(gramOptions, option) {
			base := w
			base.options = slices.Delete(slices.Clone(w.options), i, i+1)
			return row{w.String(), base.String()}
		}
	}
	return row{name: w.String()}
}
