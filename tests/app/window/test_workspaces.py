from sentree.app.window.workspaces import LABEL, WORKSPACES


def open_panels(window):
    return {id for id, dock in window.docks.items() if dock.is_open}


def go_to(window, id):
    window.menus.by_id[f"{id}-workspace"].trigger()


def test_each_opens_with_its_own_panels_and_fits_a_small_screen(window, qtbot):
    tree = window.session.focus.tree
    for workspace in WORKSPACES:
        window.tool_bar.tabs[workspace].click()
        assert open_panels(window) == set(workspace.panels)
        qtbot.waitUntil(lambda: not window.session.jobs.pending())
        assert window.size().toTuple() == (1366, 768)
        assert window.session.focus.tree is tree or workspace is LABEL  # which starts with the least certain


def test_each_remembers_its_changes_until_it_is_reset(launch):
    window = launch()
    window.menus.by_id["map-panel"].trigger()
    go_to(window, "train")
    assert "map" not in open_panels(window)
    window.menus.by_id["sentences-panel"].trigger()
    window.close()

    window = launch()
    assert {"map", "sentences"} <= open_panels(window)
    go_to(window, "train")
    assert "sentences" not in open_panels(window)
    window.menus.by_id["reset-workspace"].trigger()
    assert "sentences" in open_panels(window)


def test_a_panel_that_shows_itself_brings_its_workspace_unless_it_is_open_already(window):
    window.menus.by_id["evaluate"].trigger()
    assert window.workspaces.current.id == "evaluate"
    go_to(window, "explore")
    window.menus.by_id["search-panel"].trigger()
    window.menus.by_id["find-phrases"].trigger()
    assert window.workspaces.current.id == "explore"


def test_labelling_lasts_as_long_as_its_workspace(window):
    labelling = window.session.labelling
    go_to(window, "learn")
    go_to(window, "label")
    assert labelling.active
    go_to(window, "explore")
    assert not labelling.active
    assert window.session.focus.colouring == "prediction"
