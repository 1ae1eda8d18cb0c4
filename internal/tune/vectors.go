package tune

// FewNumbers is the most on which a plain loop beats the call of a routine.
// It is a constant, since reading a table would cost such calls too much.
const FewNumbers = 10

// FewNumbersInGo replaces it where the routine is not vectorised.
const FewNumbersInGo = 64
