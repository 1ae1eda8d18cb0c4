"""Prints reference.txt with mpmath: lines of nu, u and log f. Each u is exact in float32."""
from mpmath import besselk, log, loggamma, mp, mpf, nstr, sqrt, workdps

mp.dps = 60


def log_matern(nu, u):
    if nu < 1e4:
        z = sqrt(2 * nu * u)
        return (1 - nu) * log(2) - loggamma(nu) + nu * log(z) + log(besselk(nu, z))
    # At such orders the regular half of the power series is all that counts. It cancels heavily.
    with workdps(900):
        total, term, k = 0, mpf(1), 0
        while abs(term) > mpf("1e-450"):
            total, k = total + term, k + 1
            term *= nu * u / 2 / (k * (k - nu))
        return log(total)


for nu in [1e-30, 1e-9, 1e-3, 0.021, 0.3, 0.4999, 0.75, 0.989, 0.99, 1 - 1e-12, 1, 1 + 1e-9, 1.02, 2, 3 - 1e-7,
           7.2, 25, 100, 1e6, 1e12, 1e300]:
    near = [19 * 2.0**e for e in [-144, -70, -61, -54, -40, -31, -20, -10, -5, -2]]
    with mp.workprec(20):
        far = [float(mpf(g) * g / (2 * nu) + 2 * g) for g in [0.1, 3, 18, 75, 300, 630]]
    for u in near + far:
        print(nu, u, nstr(log_matern(mpf(nu), mpf(u)), 20))
