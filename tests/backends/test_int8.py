import pytest

torch = pytest.importorskip("torch")
int8 = pytest.importorskip("reportcard.backends.int8")

pytestmark = pytest.mark.skipif(not int8.is_supported(), reason="This CPU runs the models in floats.")


@pytest.fixture
def layers():
    torch.manual_seed(0)
    exact = torch.nn.Linear(256, 128).requires_grad_(False)
    return exact, int8.Int8Linear(exact.weight, exact.bias)


def error(got, wanted):
    return float((got - wanted).norm() / wanted.norm())


def test_a_huge_channel_or_token_does_not_wipe_out_the_others(layers):
    exact, _ = layers
    exact.weight[:, 7] = 0
    states = torch.randn(20, 256)
    states[:, 7] = 60
    states[0] *= 1000

    assert error(int8.Int8Linear(exact.weight, exact.bias)(states)[1:], exact(states)[1:]) < 0.08


def test_a_token_gives_the_same_result_in_any_batch(layers):
    _, rounded = layers
    states = torch.randn(2, 9, 256)

    assert error(rounded(states)[1, :3], rounded(states[1, :3])) < 1e-3


def test_gradients_pass_through(layers):
    states, upstream = torch.randn(20, 256, requires_grad=True), torch.randn(20, 128)

    exact, rounded = (torch.autograd.grad(layer(states), states, upstream)[0] for layer in layers)

    assert error(rounded, exact) < 0.03
