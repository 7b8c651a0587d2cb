import json

shot = await tools.screenshot()
image = shot["image"]
inspect(image)
print(json.dumps([image.width, image.height]))
