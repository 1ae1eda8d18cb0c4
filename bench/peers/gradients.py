"""scikit-learn's side of ops_gradients.go."""
import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel


def likelihood(x, y):
    features = x.shape[1]
    kernel = Matern(np.full(features, np.sqrt(features)), nu=2.5) * ConstantKernel(2) + WhiteKernel(0.1)
    process = GaussianProcessRegressor(kernel, alpha=0, optimizer=None).fit(x, y[0])

    def run():
        value, gradient = process.log_marginal_likelihood(kernel.theta, eval_gradient=True, clone_kernel=False)
        return np.append(value, gradient)
    return {"scikit-learn": run}


OPERATIONS = {"likelihood": likelihood}
