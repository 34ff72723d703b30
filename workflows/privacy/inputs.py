from rest_framework import serializers

from projects.web.api import Shape


class ErasureInput(Shape):
    name = serializers.CharField(label="Type the name to confirm", style={"autocomplete": "off"})
