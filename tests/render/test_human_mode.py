import pickle

import pygame
import pytest

import epcaw_sim


@pytest.fixture
def opened(monkeypatch):
    """Each of pygame's windows, in the order opened."""
    windows = []

    class Noted(pygame.Window):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            windows.append(self)

    pygame.display.quit()
    monkeypatch.setenv("SDL_VIDEODRIVER", "offscreen")
    monkeypatch.setattr(pygame, "Window", Noted)
    yield windows
    pygame.quit()


def started(scenario):
    env = epcaw_sim.parallel_env(scenario, "human")
    env.reset(seed=0)
    return env


def step(*envs):
    for env in envs:
        env.step(dict.fromkeys(env.agents, 3))


def shown(window):
    return pygame.image.tobytes(window.get_surface(), "RGB")


def post(kind, **details):
    pygame.event.post(pygame.event.Event(kind, details))


def test_each_step_is_drawn_and_the_episode_goes_on_when_the_user_quits(opened):
    env = started("red-item")
    before = shown(opened[0])
    step(env)
    assert shown(opened[0]) != before
    pickle.dumps(env)
    post(pygame.QUIT)
    step(env, env)
    assert not pygame.display.get_init()


def test_two_environments_have_a_window_each_and_closing_one_leaves_the_other(opened):
    first, second, alone = started("red-item"), started("tiny"), started("tiny")
    step(second, alone, first)
    assert shown(opened[0]) != shown(opened[1]) == shown(opened[2])
    first.close(), alone.close()
    before = shown(opened[1])
    step(second)
    assert shown(opened[1]) != before and len(opened) == 3
    second.close()
    assert not pygame.display.get_init()


@pytest.mark.parametrize(
    ("kind", "details"), [(pygame.WINDOWCLOSE, {}), (pygame.KEYDOWN, {"key": pygame.K_q, "mod": 0})]
)
def test_a_window_gets_its_own_events_and_no_others(opened, kind, details):
    first, second = started("tiny"), started("tiny")
    post(kind, window=opened[1], **details)
    step(first, second)
    before = shown(opened[0])
    step(first, second)
    assert shown(opened[0]) != before
    first.close()
    assert not pygame.display.get_init()


@pytest.mark.parametrize("leave", [pygame.quit, pygame.display.quit])
def test_a_window_opens_again_after_another_library_quits_pygame(opened, leave):
    first, second = started("tiny"), started("tiny")
    leave()
    step(first, second)
    assert len(opened) == 4 and shown(opened[2]) == shown(opened[3])
    leave()
    first.close(), second.close()


def test_the_callers_own_window_is_left_alone(opened):
    own = pygame.display.set_mode((40, 30))
    own.fill("red")
    started("tiny").close()
    assert pygame.display.get_surface() is own
    assert (own.get_size(), own.get_at((0, 0))) == ((40, 30), pygame.Color("red"))
