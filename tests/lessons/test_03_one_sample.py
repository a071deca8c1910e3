import pytest

import bpnn_core as bp


@pytest.fixture
def run(lesson):
    return lesson("03_one_sample")


def test_the_numbers_worked_by_hand_are_the_cores(run):
    core = bp.backprop_sample(run.net, run.x, run.y)
    assert run.dE_da * run.da_dz * run.dz_dW == pytest.approx(core.dW[2][0, 0])
    assert run.error * run.x[0] == pytest.approx(core.dW[1][0, 0])
    assert run.jacobian @ run.received == pytest.approx(core.delta[2])


def test_the_outputs_pull_in_opposite_directions(run):
    assert run.through_0 > -run.through_1 > 0


def test_the_lessons_loop_is_the_cores_and_reaches_the_target(run):
    assert run.losses == pytest.approx(run.history.losses, rel=1e-9)
    assert len(run.losses) < 100 and run.losses[-1] < 0.01
    assert 50 < run.reached < 100


def test_the_trainer_repeats_that_run(run):
    (trainer,) = (shown for shown in run.shown if hasattr(shown, "history"))
    trainer.run.advance(len(run.losses), seconds=60)
    assert trainer.history.losses == pytest.approx(run.losses, rel=1e-9)


def test_a_memoriser_is_worse_than_a_constant_on_a_sample_left_out(run):
    assert run.seen_loss < 0.01 and run.unseen_loss > 1.3 * run.lazy_loss
    assert (run.pupil.parameter_count, run.Y.size) == (912, 20)


def test_thresholds_give_the_same_run(run):
    for l in run.theta:
        assert run.theta[l] == pytest.approx(-run.learner.b[l])
        assert run.weights[l] == pytest.approx(run.learner.W[l])
