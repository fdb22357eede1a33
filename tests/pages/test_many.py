import re

from project.templatetags.many import diff


def test_a_removed_sql_comment_is_not_taken_for_the_heading_of_a_file():
    lines = ["--- a.sql (1)", "+++ a.sql (2)", "@@ -1,2 +1,2 @@", "--- why", " kept", "+++ more"]
    tones = re.findall(r'<span class="(\w*)"', diff(lines))
    assert tones == ["idle", "idle", "busy", "bad", "", "good"]
