package tune

// These are constants, since reading a table would cost the calls that they serve too much.
const (
	// FewNumbers is the most on which a plain loop beats the call of a routine.
	FewNumbers = 10
	// FewNumbersInGo replaces it where the routine is not vectorised.
	FewNumbersInGo = 64
)
