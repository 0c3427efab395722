import asyncio
import inspect

import pytest

import ambit
from support import adding, paused


@pytest.fixture
def run(server, name):
    async def main(test):
        async with ambit.AsyncClient(server.address, timeout=60) as client:
            await asyncio.wait_for(test(client, await client.create_world(name)), 60)

    return lambda test: asyncio.run(main(test))


@pytest.mark.parametrize("name", ["Client", "World", "Subscription"])
def test_it_offers_what_blocking_code_has(name):
    def methods(kind):
        return {
            name.removeprefix("a") if name == "aclose" else name: inspect.signature(
                method
            ).parameters
            for name, method in inspect.getmembers(kind, inspect.isfunction)
            if not name.startswith("_")
        }

    assert methods(getattr(ambit, f"Async{name}")) == methods(getattr(ambit, name))


def test_tasks_share_a_world_and_each_gets_its_own_reply(run):
    async def test(client, world):
        replies = await asyncio.gather(*(world.run(world.tick(frame=n)) for n in range(40)))
        assert [reply.frame for reply in replies] == list(range(40))
        world.send(adding(world, 5))
        assert (await world.ask(ambit.Everything())).ids.tolist() == [5]
        assert (await world.wait()).version == (await client.world_info(world.name)).version == 1
        assert await client.bodies(world.name) == await client.tracks(world.name) == []
        await client.delete_world(world.name)
        with pytest.raises(ambit.NotFoundError):
            await client.open_world(world.name)

    run(test)


def test_the_loop_runs_while_calls_wait_and_cancelling_loses_nothing(server, run):
    async def test(client, world):
        gateway = await client.subscribe(world.name)
        tick = adding(world, 1)
        tick.add_watch(ambit.Everything())
        with paused(server):
            gateway.add_watch(ambit.Everything())
            world.send(world.tick(frame=9))
            calls = [world.run(tick), world.wait(), gateway.wait(), client.server_info()]
            done, waiting = await asyncio.wait(map(asyncio.create_task, calls), timeout=0.05)
            assert not done
            for task in waiting:
                task.cancel()
            await asyncio.wait(waiting)
        assert (await world.wait()).frame == 9
        assert (await world.run(adding(world, 2))).events.ids.tolist() == [1, 2]
        seen = []
        async for update in gateway:
            seen += update.events.ids.tolist()
            if 2 in seen:
                await gateway.aclose()
        assert seen == [1, 2]

    run(test)


def test_a_deadline_or_closing_wakes_a_task(server, run):
    async def test(_, world):
        with paused(server):
            world.send(world.tick(), timeout=0.02)
            with pytest.raises(ambit.DeadlineExceededError):
                await world.wait()
            waiting = asyncio.create_task(world.run(world.tick()))
            await asyncio.sleep(0)
            await world.aclose()
            with pytest.raises(ambit.ClosedError):
                await waiting

    run(test)


def test_cancelled_ticks_do_not_use_up_max_in_flight(server, name):
    async def main():
        async with ambit.AsyncClient(server.address, max_in_flight=4, timeout=60) as client:
            world = await client.create_world(name)
            with paused(server):
                tasks = [asyncio.create_task(world.run(adding(world, id))) for id in range(4)]
                await asyncio.sleep(0)
                with pytest.raises(ambit.ResourceExhaustedError):
                    world.send(world.tick())
                assert world.in_flight == 0
                for task in tasks:
                    task.cancel()
            for _ in range(6000):
                try:
                    return await world.ask(ambit.Everything())
                except ambit.ResourceExhaustedError:
                    await asyncio.sleep(0.01)
            return None

    assert asyncio.run(main()).counts.tolist() == [4]
