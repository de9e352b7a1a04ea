"""Working the labelling page as a person does."""

from playwright.sync_api import expect


class Hands:
    """Counts key presses and clicks, apart from those that only seek."""

    def __init__(self, page, address, size=(320, 180)):
        self.page, self.size, self.effort = page, size, 0
        page.goto(address)
        self.sees(0)

    def sees(self, frame):
        expect(self.page.locator("#picture")).to_have_attribute("data-shown", str(frame))

    def seek(self, frame):
        self.page.fill("#frame", str(frame))
        self.page.keyboard.press("Enter")
        self.sees(frame)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.effort += 1

    def name_label(self, name):
        self.press("l", *name, "Enter")

    def mark(self, first, last, *, key="e", point=None):
        self.seek(first)
        if point:
            self.click(*point)
        else:
            self.press("s")
        self.seek(last)
        self.press(key)

    def tool(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.effort += 1

    def click(self, x, y):
        self.page.mouse.click(*self._on_screen(x, y))
        self.effort += 1

    def drag(self, start, end):
        self.page.mouse.move(*self._on_screen(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self._on_screen(*end), steps=2)
        self.page.mouse.up()
        self.effort += 1

    def draw_region(self, box, name=""):
        self.tool("Region")
        self.drag((box.x, box.y), (box.x + box.w, box.y + box.h))
        self.name_shape(name)

    def name_shape(self, name):
        expect(self.page.locator("#shapes input:focus")).to_be_visible()
        self.press(*name, "Enter")

    def settle(self, status="Saved"):
        self.page.evaluate("new Promise((drawn) => requestAnimationFrame(drawn))")
        expect(self.page.locator("#saving")).to_have_text(status)

    def wait_for_survey(self):
        expect(self.page.locator("#reviewed")).to_contain_text("reviewed")
        expect(self.page.locator("#reviewed")).not_to_contain_text("reading")

    def _on_screen(self, x, y):
        canvas, (width, height) = self.page.locator("#picture").bounding_box(), self.size
        scale = min(canvas["width"] / width, canvas["height"] / height)
        return (
            canvas["x"] + canvas["width"] / 2 + (x - width / 2) * scale,
            canvas["y"] + canvas["height"] / 2 + (y - height / 2) * scale,
        )
